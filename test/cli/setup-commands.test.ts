import { chmodSync, rmSync } from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { parse as parseToml } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { connectAgent } from '../support/agent.ts';
import { readText, snapshot } from '../support/files.ts';
import { read } from '../support/steps.ts';
import { createWorld, writeFiles } from '../support/world.ts';

async function doctor(world) {
  const { stdout, exitCode } = await world.cli('doctor', '--json');
  const findings = JSON.parse(stdout);
  const at = (level) =>
    Object.fromEntries(
      findings.filter((each) => each.level === level).map(({ check, text }) => [check, text]),
    );
  return { exitCode, ok: at('ok'), notes: at('note'), problems: at('problem') };
}

test('the entry that `clients add` writes starts a working bridge with no PATH', async () => {
  const world = createWorld();
  writeFiles(world.project, { a: 'hello' });
  await world.approve(world.project);
  expect((await world.cli('clients', 'add', 'codex', '--dry-run')).stdout).toContain(
    '+[mcp_servers',
  );
  expect(snapshot(world.home)).toEqual({});
  await world.cli('clients', 'add', 'codex');

  const entry = parseToml(readText(world.home, '.codex/config.toml')).mcp_servers.deckhand;
  expect(entry.tool_timeout_sec).toBeGreaterThan(600);
  const agent = await connectAgent({
    command: [entry.command, ...entry.args.slice(0, -1)],
    cwd: world.project,
    env: { HOME: world.home, PATH: '', DECKHAND_HEADLESS: '1', ...entry.env },
  });
  onTestFinished(() => agent.close());
  expect((await agent.read([read('a')])).preview[0].value).toBe('hello');

  expect((await world.cli('clients', 'list')).stdout).toMatch(/codex +connected/);
  const snippet = JSON.parse((await world.cli('clients', 'snippet')).stdout);
  expect(snippet.mcpServers.deckhand.args).toEqual(entry.args);
  await world.cli('clients', 'remove', 'codex');
  expect(snapshot(world.home)).toEqual({});
  expect((await world.cli('clients', 'add', 'emacs')).stderr).toContain('claude-code');
});

test("the host finds a client by a variable that only the person's profile sets", async () => {
  const world = createWorld({ env: { SHELL: '/bin/bash' } });
  writeFiles(world.home, { '.bash_profile': 'export CODEX_HOME=$HOME/elsewhere' });
  await world.connect();
  const { control } = world;
  const { token } = await control('previewClient', { client: 'codex', action: 'connect' });
  expect(await control('connectClient', { client: 'codex', token })).toMatchObject({
    state: 'connected',
    file: path.join(world.home, 'elsewhere/config.toml'),
  });
});

test('the doctor finds no problem in a sound set-up', async () => {
  const world = createWorld();
  await world.approve(world.project);
  await world.connect();
  const { exitCode, ok, problems } = await doctor(world);
  expect([exitCode, problems]).toEqual([0, {}]);
  expect(ok).toMatchObject({
    host: expect.stringContaining('headless'),
    ripgrep: expect.stringMatching(/^ripgrep \d/),
  });
});

test('the doctor names each fault, and what mends it', async () => {
  const world = createWorld();
  await world.approve(world.project);
  rmSync(world.project, { recursive: true });
  writeFiles(world.state, { 'preferences.json': '{' });
  chmodSync(world.state, 0o755);
  writeFiles(world.home, { '.cursor/mcp.json': '{"mcpServers":{"deckhand":{"command":"/gone"}}}' });
  const { exitCode, notes, problems } = await doctor(world);
  expect(exitCode).toBe(1);
  expect(notes['state folder']).toContain('mode 755');
  expect(problems).toEqual({
    roots: expect.stringContaining(`${world.project} is missing`),
    pause: expect.stringContaining('deckhand resume'),
    damage: expect.stringContaining('preferences.json could not be read'),
    clients: expect.stringContaining('deckhand clients add cursor'),
  });
});

test.each([
  [
    'is from a newer version',
    'newer Deckhand',
    (state) => {
      const sqlite = new Sqlite(path.join(state, 'deckhand.db'));
      sqlite.pragma('user_version = 999');
      sqlite.close();
    },
  ],
  [
    'is a file',
    'cannot be opened',
    (state) => {
      rmSync(state, { recursive: true });
      writeFiles('/', { [state]: '' });
    },
  ],
])('the doctor goes on when the store %s', async (_, cause, spoil) => {
  const world = createWorld();
  await world.approve(world.project);
  spoil(world.state);
  const { ok, notes, problems } = await doctor(world);
  expect(problems.roots).toContain(cause);
  expect(Object.keys({ ...ok, ...notes })).toEqual(
    expect.arrayContaining(['ripgrep', 'clients', 'path']),
  );
});
