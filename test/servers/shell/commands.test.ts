import { existsSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { readText } from '../../support/files.ts';
import { commandProject, hidingChildren, uniqueSleep } from '../../support/processes.ts';
import { approvedProject, createWorld, writeFiles } from '../../support/world.ts';

const peakMebibytes = (pid) =>
  Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

test('a command gives its streams and its exit code, from the folder that was asked for', async () => {
  const { run, project } = await commandProject({ 'sub/a': '' });
  expect(await run('pwd; echo é > /dev/stderr; exit 3', { cwd: 'sub' })).toEqual({
    shell: 'bash',
    exit_code: 3,
    duration_ms: expect.any(Number),
    stdout: { text: `${project}/sub\n` },
    stderr: { text: 'é\n' },
    isError: false,
  });
  expect((await run('kill -9 $$')).exit_code).toBe(137);
  expect(await run('cat')).toMatchObject({ exit_code: 0, stdout: { text: '' } });
});

test('a call returns when its shell exits, and what it left ends with the connection', async () => {
  const { run, agent } = await commandProject();
  const sleep = uniqueSleep();
  expect(await run(`${sleep.command} & echo hi`)).toMatchObject({
    stdout: { text: 'hi\n' },
    background: true,
  });
  await run(hidingChildren(sleep.command));
  await expect.poll(sleep.count).toBe(4);
  await agent.close();
  await expect.poll(sleep.count).toBe(0);
});

test('a time-out ends the whole tree and keeps the output so far', async () => {
  const { run } = await commandProject();
  const sleep = uniqueSleep();
  const command = `${hidingChildren(sleep.command)}; (while :; do echo tick; sleep 0.1; done & ${sleep.command}) | cat`;
  const result = await run(command, { timeout_ms: 2000 });
  expect(result).toMatchObject({
    isError: true,
    code: 'timeout',
    timed_out: true,
    exit_code: null,
  });
  expect(result.stdout.text).toMatch(/^tick\n/);
  expect(sleep.count()).toBe(0);
});

test.each([
  ['a cancel', ({ controller }) => controller.abort(), undefined],
  ['a pause', ({ world }) => world.cli('pause'), 'paused'],
  ['a lowered root', ({ world }) => world.approve(world.project, 'write'), 'approval_required'],
  ['a stop', ({ world }) => world.cli('stop'), 'stopped'],
  ['a killed host', ({ world }) => world.killHost(), expect.any(String)],
])('%s ends a running command with its tree', async (_name, interrupt, code) => {
  const { agent, world } = await commandProject();
  const sleep = uniqueSleep();
  const controller = new AbortController();
  const command = `${hidingChildren(sleep.command)}; ${sleep.command}`;
  const call = agent
    .call('shell_run', { command }, { signal: controller.signal })
    .catch(() => ({}));
  await expect.poll(sleep.count).toBe(4);
  await interrupt({ controller, world });
  expect((await call).code).toEqual(code);
  await expect.poll(sleep.count).toBe(0);
});

test('long output shows its head and tail, and only its own connection can search the rest', async () => {
  const { run, agent, world } = await commandProject();
  expect((await run('seq 5000')).stdout).toEqual({
    text: expect.stringMatching(/^1\n[\d\n]+\n5000\n$/),
  });
  const { stdout, stderr } = await run('seq 12000; echo small >&2');
  expect(stdout).toMatchObject({ truncated: true, total_bytes: 60_894 });
  expect(stdout.text).toMatch(/^1\n2\n[\d\n]+\[… 44510 bytes left out …\][\d\n]+\n12000\n$/);
  expect(stderr).toEqual({ text: 'small\n' });
  expect(statSync(stdout.full_output_path).size).toBe(60_894);

  const search = { pattern: '^6000$', path: stdout.full_output_path };
  expect((await agent.call('grep_files', search)).matches).toMatchObject([{ line_number: 6000 }]);
  expect((await (await world.connect()).call('grep_files', search)).code).toBe('protected');
  await agent.close();
  await expect.poll(() => existsSync(stdout.full_output_path)).toBe(false);
});

test('no output makes a result too long, or is cut inside a character', async () => {
  const { run } = await commandProject();
  const escaped = await run('head -c 9000 /dev/zero; head -c 900000 /dev/zero >&2');
  expect(JSON.stringify(escaped).length).toBeLessThan(36_000);
  expect([escaped.stdout.truncated, escaped.stderr.truncated]).toEqual([true, true]);
  expect((await run('yes 界界界 | head -n 30000')).stdout.text).not.toContain('\uFFFD');
});

test('600 MB with no newline leaves memory flat and the host at work', async () => {
  const { run, world } = await commandProject();
  await run('true');
  const { pid } = await world.status();
  const before = peakMebibytes(pid);
  const { stdout } = await run('head -c 600000000 /dev/zero; printf end');
  expect(stdout).toMatchObject({ truncated: true, rotated: true, total_bytes: 600_000_003 });
  expect(stdout.text).toMatch(/end$/);
  expect(peakMebibytes(pid) - before).toBeLessThan(30);
  expect((await run('echo next')).stdout.text).toBe('next\n');
});

test("the environment is the client's own, completed from the login profile", async () => {
  const world = createWorld({ env: { SHELL: '/bin/bash', ELECTRON_RUN_AS_NODE: '1' } });
  writeFiles(world.home, {
    '.bash_profile': `echo Welcome; export PATH=$PATH:~/tools LINES_OF='a\nb=c' BOTH=profile`,
    'tools/only-here': { content: '#!/bin/sh\necho found', mode: 0o755 },
  });
  await world.approve(world.project, 'full');
  await world.connect({ env: { FIRST_CLIENTS_SECRET: 'x' } });
  const agent = await world.connect({ env: { BOTH: 'client' } });
  const { stdout } = await agent.call('shell_run', {
    command: 'only-here; echo "$LINES_OF $BOTH"; env',
  });
  expect(stdout.text).toMatch(/^found\na\nb=c client\n/);
  expect(stdout.text).not.toMatch(/ELECTRON_RUN_AS_NODE|FIRST_CLIENTS_SECRET/);
});

test('a login profile that hangs is given up on', async () => {
  const world = createWorld({ env: { SHELL: '/bin/bash' } });
  const sleep = uniqueSleep();
  writeFiles(world.home, { '.bash_profile': sleep.command });
  await world.approve(world.project, 'full');
  const agent = await world.connect();
  expect((await agent.call('shell_run', { command: 'echo hi' })).stdout.text).toBe('hi\n');
  await expect.poll(sleep.count).toBe(0);
});

test('Python gets its arguments, imports from its folder, and prefers the .venv', async () => {
  const { agent, project } = await commandProject({ 'sub/local.py': 'WORD = "é"' });
  const code = `import sys, local\nprint(local.WORD, sys.argv[1:], repr(sys.stdin.read()))\n#${'x'.repeat(300_000)}`;
  expect(await agent.call('run_python', { code, cwd: 'sub', args: ['-a', 'b c'] })).toMatchObject({
    exit_code: 0,
    stdout: { text: "é ['-a', 'b c'] ''\n" },
  });
  await execa('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: project });
  const stuck = 'import sys, time\nprint(sys.prefix)\ntime.sleep(100)';
  expect(
    await agent.call('run_python', { code: stuck, cwd: 'sub', timeout_ms: 2000 }),
  ).toMatchObject({
    python_executable: path.join(project, '.venv/bin/python'),
    timed_out: true,
    stdout: { text: `${project}/.venv\n` },
  });
});

test('bad input gets an error that names the cause', async () => {
  const { run, world } = await commandProject();
  expect((await run('true', { cwd: 'nowhere' })).error).toMatch(/nowhere is missing/);
  expect((await run('true', { shell: 'cmd' })).error).toMatch(/"cmd" is not installed/);
  expect((await run('true', { timeout_ms: 600_001 })).error).toMatch(/timeout_ms/);
  expect((await run(`: ${'x'.repeat(3_000_000)}`)).code).toBe('too_large');

  const home = path.join(world.folder, 'bare');
  writeFiles(home, { '.bash_profile': 'PATH=/nowhere' });
  const bare = await world.connect({ env: { HOME: home, SHELL: '/bin/bash', PATH: '/nowhere' } });
  expect((await bare.call('run_python', { code: '1' })).error).toMatch(/Python is not installed/);
  expect((await bare.call('job_start', { command: 'true' })).error).toMatch(
    /"bash" is not installed/,
  );
  expect((await bare.call('job_list', {})).jobs).toEqual([]);
});

test('nothing runs below the level full', async () => {
  const { agent, project } = await approvedProject({ kept: 'yes' }, 'write');
  const command = 'rm kept';
  for (const [tool, args] of Object.entries({
    shell_run: { command },
    job_start: { command },
    run_python: { code: 'import os; os.remove("kept")' },
  })) {
    expect((await agent.call(tool, args)).code).toBe('approval_required');
  }
  expect(readText(project, 'kept')).toBe('yes');
});

test('the history has each command and job, and can be searched and paged', async () => {
  const { run, agent, world, project } = await commandProject();
  await run('echo 100%; exit 2');
  await agent.call('job_start', { command: 'exit 5', wait_ms: 30_000 });
  const list = async (query) => (await world.control('listHistory', query)).entries;
  await expect
    .poll(() => list())
    .toMatchObject([
      { tool: 'job_start', exitCode: 5, jobId: expect.any(String) },
      { tool: 'shell_run', exitCode: 2, client: 'test-agent', root: project },
    ]);
  const [newest, oldest] = await list();
  expect(await list({ before: newest.id })).toEqual([oldest]);
  expect(await list({ search: '%' })).toEqual([oldest]);
});

test('all 19 tools are listed in 2,600 tokens', async () => {
  const { agent } = await commandProject();
  const { tools } = await agent.client.listTools();
  expect(tools).toHaveLength(19);
  expect(countTokens(JSON.stringify(tools))).toBeLessThanOrEqual(2600);
});
