import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { readText } from '../../support/files.ts';
import {
  commandProject,
  controlOf,
  hidingChildren,
  reconnected,
  uniqueSleep,
} from '../../support/processes.ts';
import { writeFiles } from '../../support/world.ts';

const wait_ms = 30_000;
const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');

test('a dev server outlives its client and a killed host, and frees its port when killed', async () => {
  const { agent, world } = await commandProject();
  const command = `'${process.execPath}' '${import.meta.dirname}/fixtures/dev-server.cjs'`;
  const started = await agent.call('job_start', {
    command,
    name: 'dev',
    wait_for: 'ready on \\d+\\n',
    wait_ms,
  });
  expect(started).toMatchObject({ name: 'dev', running: true, matched: true, exit_code: null });
  const { job_id, cursor } = started;
  const port = Number(/\d+/.exec(started.output_tail)[0]);

  await agent.close();
  await world.killHost();
  await fetch(`http://127.0.0.1:${port}/with-no-host`);
  const next = await world.connect({ name: 'second' });
  const fresh = await next.call('job_wait', { job_id, cursor, wait_for: 'GET' });
  expect(fresh).toMatchObject({ running: true, output_tail: 'GET /with-no-host\n' });
  expect((await next.call('job_status', { job_id, cursor: fresh.cursor })).output_tail).toBe('');
  expect((await next.call('job_list', {})).jobs).toMatchObject([
    { job_id, client: 'test-agent', command },
  ]);

  expect(await next.call('job_kill', { job_id })).toMatchObject({
    killed: true,
    running: false,
    exit_code: -1,
  });
  expect((await next.call('job_status', { job_id })).killed_by).toBe('second');
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  server.close();
});

test('a Python REPL is driven in a terminal, through Ctrl-C and a killed host', async () => {
  const { agent, world } = await commandProject();
  const { job_id } = await agent.call('job_start', {
    command: 'python3 -q',
    pty: true,
    wait_for: '>>> $',
    wait_ms,
  });
  const type = (text, wait_for = '>>> $') =>
    agent.call('job_input', { job_id, text, wait_for, wait_ms });
  expect((await type('x = 6 * 7; x\r')).output_tail).toBe('x = 6 * 7; x\n42\n>>> ');

  await type('import time; print("asleep"); time.sleep(100)\r', '^asleep');
  await world.killHost();
  await reconnected(agent);
  expect((await type('\u0003')).output_tail).toContain('KeyboardInterrupt');
  expect((await type('x + 1\r')).output_tail).toContain('\n43\n');
  expect(await type('exit(4)\r', 'never')).toMatchObject({
    running: false,
    exit_code: 4,
    matched: false,
    timed_out: false,
  });
  expect((await type('late')).code).toBe('ended');
});

test('a terminal gives rendered text, and a redrawn line counts as new', async () => {
  const { agent } = await commandProject();
  const command = String.raw`stty -echo; printf 'a\n\e[31m10%% of the way\e[0m'; read; printf '\r\e[Kdone\n'; read`;
  const first = await agent.call('job_start', { command, pty: true, wait_for: 'way', wait_ms });
  expect(first.output_tail).toBe('a\n10% of the way');
  const { job_id } = first;
  expect(await agent.call('job_input', { job_id, text: '\r' })).toMatchObject({
    running: true,
    timed_out: false,
  });
  expect(
    (await agent.call('job_wait', { job_id, cursor: first.cursor, wait_for: 'done\n' }))
      .output_tail,
  ).toBe('done\n');
  expect(readText(first.log_paths.combined)).toBe('a\ndone\n');
});

test('a terminal loses no line of a flood, joins wrapped ones, and survives clearing', async () => {
  const { agent } = await commandProject();
  const wide = '界é'.repeat(300);
  const command = String.raw`seq 40; printf '\e[H\e[2J\e[3J'; seq 40; printf '\ec'; echo ${wide}; seq 50000`;
  const { log_paths, exit_code } = await agent.call('job_start', { command, pty: true, wait_ms });
  expect(exit_code).toBe(0);
  expect(
    readText(log_paths.combined) === `${numbers(11)}${numbers(11)}${wide}\n${numbers(50_000)}`,
  ).toBe(true);
});

test.each([false, true])('a kill ends children that hide (pty: %s)', async (pty) => {
  const { agent } = await commandProject();
  const sleep = uniqueSleep();
  const command = `trap '' HUP; ${hidingChildren(sleep.command)}; ${sleep.command}`;
  const { job_id } = await agent.call('job_start', { command, pty });
  await expect.poll(sleep.count).toBe(4);
  expect((await agent.call('job_kill', { job_id })).killed).toBe(true);
  expect(sleep.count()).toBe(0);
});

test('a job that fails at once keeps its output and its code, and leaves nothing running', async () => {
  const { agent } = await commandProject();
  const sleep = uniqueSleep();
  const { job_id, log_paths, exit_marker } = await agent.call('job_start', {
    command: `${sleep.command} & echo oops >&2; exit 1`,
  });
  expect(await agent.call('job_wait', { job_id })).toMatchObject({
    exit_code: 1,
    output_tail: 'oops\n',
    timed_out: false,
  });
  expect([readText(log_paths.stdout), readText(log_paths.stderr)]).toEqual(['', 'oops\n']);
  expect(JSON.parse(readText(exit_marker)).exitCode).toBe(1);
  expect(await agent.call('job_kill', { job_id })).toMatchObject({ killed: false, exit_code: 1 });
  expect(
    (await agent.call('grep_files', { pattern: 'oo', path: log_paths.combined })).matches,
  ).toHaveLength(1);
  expect(sleep.count()).toBe(0);
});

test('nothing is lost when the host restarts while a job prints, or is away when it ends', async () => {
  const { agent, world, project } = await commandProject();
  const command =
    'n=0; until [ -e stop ]; do echo $((++n)); sleep 0.005; done; echo $n > count; exit 7';
  const { job_id, log_paths, exit_marker } = await agent.call('job_start', {
    command,
    wait_for: '^5$',
    wait_ms,
  });
  await world.killHost();
  await reconnected(agent);
  expect(await agent.call('job_wait', { job_id, timeout_ms: 50 })).toMatchObject({
    running: true,
    timed_out: true,
    isError: false,
  });
  await world.cli('stop');
  writeFiles(project, { stop: '' });
  await expect.poll(() => existsSync(exit_marker)).toBe(true);

  const count = Number(readText(project, 'count'));
  const status = await (await world.connect()).call('job_status', { job_id, tail_lines: 1 });
  expect(status).toMatchObject({ exit_code: 7, output_tail: `${count}\n`, truncated: true });
  expect(readText(log_paths.combined)).toBe(numbers(count));
});

test('a job whose supervisor died is ended and reported', async () => {
  const { agent } = await commandProject();
  const sleep = uniqueSleep();
  const { job_id, output_tail } = await agent.call('job_start', {
    command: `echo $PPID; ${sleep.command}`,
    wait_for: '\\d\\n',
    wait_ms,
  });
  process.kill(Number(output_tail), 'SIGKILL');
  expect(await agent.call('job_wait', { job_id })).toMatchObject({
    running: false,
    exit_code: -1,
    killed_by: 'the loss of its supervisor',
  });
  expect(sleep.count()).toBe(0);
});

test('wait_for finds a line deep in a log, and a bad or backtracking one is an error', async () => {
  const { agent } = await commandProject();
  const { job_id } = await agent.call('job_start', {
    command: `seq 400000; echo ${'a'.repeat(60)}!`,
    wait_ms,
  });
  const waitFor = (wait_for) => agent.call('job_wait', { job_id, wait_for });
  expect((await waitFor('^45541\\n45542$')).matched).toBe(true);
  expect((await waitFor('^0')).matched).toBe(false);
  expect((await waitFor('(')).error).toMatch(/wait_for: Invalid regular expression/);
  expect((await waitFor('^(a+)+$')).error).toMatch(/backtracks/);
  expect((await agent.call('job_status', { job_id, cursor: 1e9 })).error).toMatch(/cursor/);
  expect((await agent.call('job_status', { job_id: '../x' })).error).toMatch(/no job "..\/x"/);
});

test('a job is out of sight from other projects, stores no environment, and ends with its root', async () => {
  const { world } = await commandProject();
  const agent = await world.connect({ env: { PRIVATE: 'not-for-the-disk' } });
  const sleep = uniqueSleep();
  const { job_id, log_paths } = await agent.call('job_start', { command: sleep.command });
  expect((await agent.call('job_input', { job_id, text: 'x' })).error).toMatch(/pty: true/);

  const other = world.makeProject('other');
  await world.approve(other, 'full');
  const stranger = await world.connect({ cwd: other });
  expect((await stranger.call('job_list', {})).jobs).toEqual([]);
  expect((await stranger.call('job_kill', { job_id })).code).toBe('not_found');
  expect((await stranger.call('grep_files', { pattern: '.', path: log_paths.combined })).code).toBe(
    'protected',
  );

  await world.cli('stop');
  expect(readFileSync(path.join(world.state, 'deckhand.db')).includes('not-for-the-disk')).toBe(
    false,
  );
  expect(sleep.count()).toBe(1);
  await world.approve(world.project, 'write');
  expect(sleep.count()).toBe(0);
  expect((await world.cli('jobs')).stdout).toContain('killed by revoked access');
});

test('the command line lists, follows and kills, and prints no escape codes', async () => {
  const { agent, world } = await commandProject();
  const command = String.raw`printf '\e[31mred\e[0m\n'; read word; echo "got $word"; sleep 100`;
  const { job_id } = await agent.call('job_start', {
    command,
    name: 'demo',
    pty: true,
    wait_for: 'red',
    wait_ms,
  });
  expect((await world.cli('jobs', 'list')).stdout).toMatch(
    new RegExp(`${job_id} +running +test-agent +demo`),
  );
  expect((await world.cli('jobs', 'log', job_id)).stdout).toBe('red');
  const following = world.cli('jobs', 'log', job_id, '--follow');
  await once(following.stdout, 'data');
  await agent.call('job_input', { job_id, text: 'it\r', wait_for: 'got it', wait_ms });
  expect((await world.cli('jobs', 'kill', job_id)).stdout).toContain('killed by the user');
  expect((await following).stdout).toBe('red\nit\ngot it');
  expect(await world.cli('jobs', 'kill', 'nope')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('no job'),
  });
});

test('the control API reads raw output, skips ahead, types and resizes', async () => {
  const { agent, world } = await commandProject();
  const command = String.raw`seq 60000; printf '\e[1mready'; read; stty size`;
  const { job_id: id } = await agent.call('job_start', {
    command,
    pty: true,
    wait_for: 'ready',
    wait_ms,
  });
  const control = await controlOf(world);
  const first = await control('readJobOutput', { id });
  expect(first).toMatchObject({
    skipped: true,
    running: true,
    text: expect.stringContaining('60000\r\n\u001B[1mready'),
  });
  await control('resizeJob', { id, columns: 50, rows: 9 });
  await control('sendJobInput', { id, text: '\r' });
  expect((await agent.call('job_wait', { job_id: id, tail_lines: 3 })).output_tail).toBe(
    '60000\nready\n9 50\n',
  );
  expect(await control('readJobOutput', { id, cursor: first.cursor })).toMatchObject({
    text: '\r\n9 50\r\n',
    skipped: false,
    running: false,
  });
});

test('a finished job is cleared with its logs after seven days', async () => {
  const { agent, world } = await commandProject();
  const old = await agent.call('job_start', { command: 'true', wait_ms });
  const recent = await agent.call('job_start', { command: 'true', wait_ms });
  await world.cli('stop');
  const database = new Sqlite(path.join(world.state, 'deckhand.db'));
  database
    .prepare('UPDATE jobs SET ended_at = ended_at - 7 * 86400000 WHERE id = ?')
    .run(old.job_id);
  database.close();
  expect(JSON.parse((await world.cli('jobs', '--json')).stdout)).toMatchObject([
    { id: recent.job_id },
  ]);
  expect([old, recent].map((job) => existsSync(job.exit_marker))).toEqual([false, true]);
});
