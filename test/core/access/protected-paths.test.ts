import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { normalizeWindowsPath } from '../../../main/platform/file-names.ts';
import { sha256 } from '../../support/files.ts';
import { read, replace, undo, write } from '../../support/steps.ts';
import { approvedProject, createWorld, writeFiles } from '../../support/world.ts';

const inGit = [
  '.git/config',
  '.GIT/hooks/x',
  'sub/.git',
  'GIT~1/x',
  '.git. /x',
  '.git::$INDEX_ALLOCATION/x',
  '.g\u200Cit/x',
];
const selfRunning = [
  '.agents/mcp.json',
  '.mcp.json',
  '.Claude/settings.json',
  'pkg/.vscode/tasks.json',
  '.husky/pre-commit',
];
const secrets = ['.env', 'a/.ENV.local', '.env:stream', 'id_ed25519', 'tls/server.KEY'];
const files = Object.fromEntries(
  [...secrets, '.env.example', 'id_ed25519.pub'].map((name) => [name, 'S']),
);
const codeOf = async (agent, step) => (await agent.change([step])).code;

test('below full, what runs by itself cannot be written and secrets cannot be touched', async () => {
  const { agent } = await approvedProject(files);
  for (const name of [...inGit, ...selfRunning]) {
    expect(await codeOf(agent, write(name, '')), name).toBe('protected');
    expect(await codeOf(agent, { op: 'move', path: '.env.example', to: name }), name).toBe(
      'protected',
    );
  }
  for (const name of secrets) {
    const steps = [
      read(name),
      { op: 'sha256', path: name },
      { op: 'assert_contains', path: name, text: 'S' },
      { op: 'assert_equal', path: '.env.example', other: name },
      { op: 'copy', path: name, to: 'leak' },
      { op: 'move', path: name, to: 'leak' },
      { op: 'delete', path: name, expected_sha256: sha256('S') },
      write(name, ''),
      replace(name, 'x', ''),
    ];
    for (const step of steps)
      expect(await codeOf(agent, step), `${step.op} ${name}`).toBe('protected');
  }
  const found = await agent.read([{ op: 'grep', pattern: 'S', limit: 2 }]);
  expect(found.preview.map((row) => row.path)).toEqual(['.env.example', 'id_ed25519.pub']);
  expect(found).not.toHaveProperty('truncated');

  const made = await agent.change([{ op: 'copy', path: '.env.example', to: 'new/.env' }]);
  expect((await agent.change([undo(made)])).status).toBe('completed');
});

test('full lifts both, but not .git; what it read is hidden again when it is lowered', async () => {
  const { agent, world, project } = await approvedProject(files, 'full');
  for (const name of inGit) expect(await codeOf(agent, write(name, '')), name).toBe('protected');
  expect((await agent.change(selfRunning.map((name) => write(name, '')))).status).toBe('completed');
  const receipts = [
    await agent.read(secrets.map((name) => read(name))),
    await agent.read([{ op: 'grep', pattern: 'S' }]),
  ];
  await world.approve(project, 'write');
  for (const { status, details_ref: ref } of receipts) {
    expect(status).toBe('completed');
    expect((await agent.call('ops_result', { details_ref: ref })).code).toBe('not_found');
  }
});

test('protection follows a linked folder, and counts from the project', async () => {
  const world = createWorld();
  const project = world.makeProject('.claude/worktrees/one', { 'config/editor/x': '' });
  symlinkSync('config/editor', path.join(project, '.vscode'));
  await world.approve(project);
  const agent = await world.connect({ cwd: project });
  expect(await codeOf(agent, write('config/a', ''))).toBeUndefined();
  expect(await codeOf(agent, write('config/editor/tasks.json', ''))).toBe('protected');
});

test('the state folder stays out of reach inside a full root', async () => {
  const world = createWorld();
  await world.approve(world.folder, 'full');
  const agent = await world.connect();
  const root = { root: world.folder };
  expect((await agent.read([read('state/host.json')], root)).code).toBe('protected');
  expect((await agent.change([write('state/x', '')], root)).code).toBe('protected');
  expect((await agent.read([{ op: 'grep', pattern: 'clientToken' }], root)).details_total).toBe(0);
});

test('the list of secrets is a preference, in a file as people save it', async () => {
  const world = createWorld();
  writeFiles(world.state, {
    'preferences.json': '\uFEFF{\r\n\t// mine\r\n\t"secretFiles": ["*.sécret",],\r\n}',
  });
  writeFiles(world.project, { 'a.sécret': '', '.env': '' });
  await world.approve(world.project);
  const { preview } = await (await world.connect()).read([read('a.sécret'), read('.env')]);
  expect(preview.map((row) => row.code)).toEqual(['protected', undefined]);
});

test.each([
  String.raw`c:\work\a.txt`,
  String.raw`\\?\C:\work\a.txt`,
  String.raw`C:\work\a.txt::$DATA`,
  String.raw`C:\work::$INDEX_ALLOCATION\a.txt`,
  String.raw`C:\work. \a.txt.`,
])('on Windows, %s is the plain spelling', (spelling) => {
  expect(normalizeWindowsPath(spelling, 'win32')).toBe(String.raw`C:\work\a.txt`);
  expect(normalizeWindowsPath(spelling, 'linux')).toBe(spelling);
});
