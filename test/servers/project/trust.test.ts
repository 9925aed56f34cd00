import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { spawn } from 'node-pty';
import { expect, onTestFinished, test } from 'vitest';
import {
  allow,
  fixture,
  mounted,
  mountedTools,
  mountWorld,
  processesWith,
  trust,
  writeManifest,
} from '../../support/mounts.ts';
import { writeFiles } from '../../support/world.ts';

test('a cloned project runs nothing until its entry is trusted and its folder allows commands', async () => {
  const world = mountWorld();
  const { project, notes } = world;
  writeManifest(project, { s: fixture({ notes }, { env: { KEY: '${MY_KEY:-none}' } }) });
  const agent = await world.connect();
  expect((await agent.call('mcp_tools', {})).servers).toMatchObject([
    { state: 'untrusted', problem: expect.stringContaining(`deckhand trust ${project}`) },
  ]);
  expect((await agent.call('mcp__s__echo', {})).code).toBe('unknown_tool');
  expect((await world.status()).requests).toMatchObject([
    {
      project,
      entry: {
        name: 's',
        trust: 'new',
        variables: ['MY_KEY'],
        target: expect.stringContaining('server.cjs'),
      },
    },
  ]);

  await world.approve(project, 'full');
  const unasked = await world.cli('trust', project);
  expect(unasked).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('--yes') });
  expect((await world.servers()).s.state).toBe('untrusted');

  await world.approve(project, 'write');
  await trust(world);
  expect((await world.servers()).s).toMatchObject({
    state: 'blocked',
    missingGrant: { folder: project, level: 'sandboxed' },
  });
  expect((await agent.call('mcp_tools', {})).servers[0].problem).toContain('deckhand roots add');
  expect((await world.status()).requests).toMatchObject([{ folder: project }]);
  expect(world.noted()).toEqual([]);

  await world.approve(project, 'full');
  await expect.poll(() => mountedTools(agent)).toEqual(['mcp__s__echo']);
  await world.approve(project, 'write');
  expect(await mountedTools(agent)).toEqual([]);
  await expect.poll(() => processesWith(notes)).toEqual([]);
  expect((await world.status()).requests).toEqual([]);
});

test('a changed entry stops and asks again, and an answer counts only for what was shown', async () => {
  const { world, agent } = await mounted(() => ({
    s: fixture({ label: 'old' }),
    other: fixture(),
  }));
  const { project, control } = world;
  const { pid } = await agent.call('mcp__other__echo', {});
  const { command, args } = fixture();
  const other = { enabled: true, args, command };
  writeManifest(project, { s: fixture({ label: 'shown' }), other });
  await expect.poll(() => mountedTools(agent)).toEqual(['mcp__other__echo']);
  const [{ entry }, ...more] = (await world.status()).requests;
  expect(more).toEqual([]);
  expect(entry).toMatchObject({
    trust: 'changed',
    diff: expect.stringMatching(/^-.*old.*\n\+.*shown/m),
  });

  const shown = { project, name: 's', hash: entry.hash };
  writeManifest(project, { s: fixture({ label: 'swapped' }), other });
  await expect(control('trustServer', shown)).rejects.toMatchObject({ code: 'changed_meanwhile' });

  writeManifest(project, { s: fixture({ label: 'shown' }), other });
  await control('refuseServer', shown);
  expect((await world.status()).requests).toEqual([]);
  expect((await world.servers()).s.problem).toContain('refused');
  await control('trustServer', shown);
  await expect.poll(async () => (await agent.call('mcp__s__echo', {})).label).toBe('shown');
  expect((await agent.call('mcp__other__echo', {})).pid).toBe(pid);

  await world.cli('trust', project, '--revoke', '--only', 's');
  expect(await mountedTools(agent)).toEqual(['mcp__other__echo']);
});

test('in a terminal each entry is shown as text, and trusted only on a yes', async () => {
  const world = mountWorld();
  writeManifest(world.project, {
    first: { command: 'one' },
    'second\u001B[2J': { command: 'two\rharmless' },
  });
  const [program, ...args] = world.command;
  const terminal = spawn(program, [...args, 'trust', world.project], { env: world.env });
  onTestFinished(() => terminal.kill());
  const exited = new Promise((resolve) => terminal.onExit(resolve));
  let screen = '';
  terminal.onData((text) => (screen += text));
  for (const [question, answer] of [
    [/Runs one.*Trust it/s, 'y\r'],
    [/harmless.*Trust it/s, '\r'],
  ]) {
    await expect.poll(() => screen).toMatch(question);
    terminal.write(answer);
  }
  expect(await exited).toMatchObject({ exitCode: 0 });
  expect(screen).toContain(String.raw`second\u{1b}[2J (new)`);
  expect(screen).toContain(String.raw`Runs "two\rharmless"`);
  const { entries } = await world.control('describeProject', { folder: world.project });
  expect(entries).toMatchObject([{ trust: 'trusted' }, { trust: 'new' }]);
});

test('trust belongs to one project, and its git worktrees', async () => {
  const world = mountWorld();
  const git = (...args) =>
    execa('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
      cwd: world.project,
      env: world.env,
    });
  await allow(world, { s: fixture() });
  const worktree = path.join(world.folder, 'worktree');
  await git('init');
  await git('add', '.');
  await git('commit', '-m', 'Start');
  await git('worktree', 'add', worktree);
  expect(await mountedTools(await world.connect({ cwd: worktree }))).toEqual(['mcp__s__echo']);

  const copy = world.makeProject('copy');
  writeManifest(copy, { s: fixture() });
  await world.approve(copy, 'full');
  expect(await mountedTools(await world.connect({ cwd: copy }))).toEqual([]);
});

test('a child gets the scrubbed environment, its own on top, and expanded values', async () => {
  const world = mountWorld();
  const [inner, tools] = [path.join(world.project, 'inner'), ['env']];
  mkdirSync(inner);
  await allow(world, {
    s: fixture(
      { tools },
      {
        args: ['~/x', '${PLAIN}; ${UNSET:-else}', '$PLAIN'],
        env: { GIVEN_TOKEN: '${api_key}', PORT: 80 },
      },
    ),
    moved: fixture({ tools }, { cwd: '.agents' }),
    outside: fixture({ tools }, { cwd: '..' }),
    needsCommandLevel: fixture({}, { env: { A: '${UNSET}' } }),
  });
  const secrets = { api_key: 'k', MyPassword: 'p', A_SECRET_B: 's', TOKEN: 't', dsh_x: 'd' };
  const agent = await world.connect({ cwd: inner, env: { ...secrets, PLAIN: '${TOKEN}' } });
  const { env, cwd, args } = await agent.call('mcp__s__env', {});
  expect(Object.keys(env).filter((name) => name in secrets)).toEqual([]);
  expect(env).toMatchObject({ GIVEN_TOKEN: 'k', PORT: '80', PLAIN: '${TOKEN}' });
  expect(args).toEqual([`${world.home}/x`, '${TOKEN}; else', '$PLAIN']);
  expect(cwd).toBe(inner);
  expect((await agent.call('mcp__moved__env', {})).cwd).toBe(path.join(world.project, '.agents'));
  expect(await world.servers()).toMatchObject({
    outside: { state: 'blocked' },
    needsCommandLevel: { state: 'failed', problem: expect.stringContaining('UNSET is not set') },
  });
});

test("user-level servers apply everywhere, stay out of an unapproved folder, and yield to a project's", async () => {
  const world = mountWorld();
  const mcpServers = { mine: fixture({ tools: ['env'] }), both: fixture({ label: 'user' }) };
  writeFiles(world.state, { 'mcp.json': JSON.stringify({ mcpServers }) });
  const stranger = await world.connect({ cwd: world.makeProject('cloned') });
  expect((await stranger.call('mcp__mine__env', {})).cwd).toBe(world.home);
  expect((await stranger.call('mcp__both__echo', {})).label).toBe('user');

  await allow(world, { both: fixture({ label: 'project' }) });
  const agent = await world.connect();
  expect((await agent.call('mcp__mine__env', {})).cwd).toBe(world.project);
  expect((await agent.call('mcp__both__echo', {})).label).toBe('project');
  expect(await world.servers()).toMatchObject({
    mine: { origin: 'user' },
    both: { origin: 'project' },
  });

  expect((await world.cli('servers', 'off', 'mine', '--user')).exitCode).toBe(0);
  expect(await mountedTools(stranger)).toEqual(['mcp__both__echo']);
});
