import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { readText, snapshot } from '../../support/files.ts';
import { read, undo, write } from '../../support/steps.ts';
import { approvedProject, createWorld, writeFiles } from '../../support/world.ts';

test('nothing is allowed until the command in the error is run', async () => {
  const world = createWorld();
  const odd = world.makeProject("it's $(odd) é", { a: 'A' });
  const agent = await world.connect();
  const refused = await agent.read([read('a')], { root: odd });
  expect(refused.code).toBe('approval_required');
  await agent.read([read('a')], { root: odd });
  expect((await world.status()).requests).toMatchObject([
    { folder: odd, level: 'read', client: 'test-agent' },
  ]);

  const command = refused.error.replace(/.*run: deckhand/, `"${world.command.join('" "')}"`);
  await execa('sh', ['-c', command], { env: world.env });
  expect((await agent.read([read('a')], { root: odd })).preview[0].value).toBe('A');
  expect((await world.status()).requests).toEqual([]);
  expect((await agent.change([write('b', '')], { root: odd })).error).toContain('--access write');
});

test('a root does not reach a folder whose name merely starts the same', async () => {
  const world = createWorld();
  const share = world.makeProject('share');
  const secret = world.makeProject('share-secret', { x: 'X' });
  await world.approve(share);
  const agent = await world.connect({ cwd: share });
  expect((await agent.read([read('x')], { root: secret })).code).toBe('approval_required');
  for (const name of ['../share-secret/x', path.join(secret, 'x')]) {
    expect((await agent.read([read(name)])).code).toBe('invalid_path');
  }
});

test('a symlink that leads out of reach is refused, dangling or not', async () => {
  const { agent, project, world } = await approvedProject({ 'real/a': 'A' });
  const outside = world.makeProject('outside');
  const links = { out: outside, dangling: path.join(outside, 'none'), in: 'real', loop: 'loop' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, path.join(project, name));
  const before = snapshot(outside);
  for (const name of ['out/new', 'dangling', 'dangling/new', 'loop/new']) {
    expect((await agent.change([write(name, '')])).code, name).toBe('invalid_path');
  }
  expect(snapshot(outside)).toEqual(before);
  for (const name of ['in/a', path.join(project, 'real/a'), 'real/../real/a']) {
    expect((await agent.read([read(name)])).preview[0].path).toBe('real/a');
  }
});

test('a read is checked where its symlinks end', async () => {
  const { agent, project, world } = await approvedProject({ 'real/a': 'A', '.env': 'KEY=1' });
  const outside = world.makeProject('outside', { a: 'private' });
  const links = { out: outside, 'real/out': path.join(outside, 'a'), 'real/in': 'a', key: '.env' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, path.join(project, name));
  const codes = {
    'real/./a': undefined,
    'real/out': 'invalid_path',
    'real/in': undefined,
    'out/a': 'invalid_path',
    key: 'protected',
    'real/..': 'not_a_file',
    '../outside/a': 'invalid_path',
    'real/none': 'not_found',
    real: 'not_a_file',
    'real/a/x/..': undefined,
    ['z/'.repeat(1500)]: 'not_found',
  };
  for (const [name, code] of Object.entries(codes)) {
    // The first step has the folder known already.
    const { preview } = await agent.read([read('real/a'), read(name, { id: 'tried' })]);
    expect(preview.find((row) => row.step_id === 'tried').code, name).toBe(code);
  }
});

test('a root approved through a symlink works under both spellings', async () => {
  const world = createWorld();
  const link = path.join(world.folder, 'link');
  symlinkSync(world.project, link);
  await world.approve(link);
  const agent = await world.connect({ args: ['--project', link] });
  await agent.change([write('a', 'A')], { root: link });
  expect((await agent.read([read('a')], { root: world.project })).preview[0].value).toBe('A');
});

test('naming a folder only asks', async () => {
  const { world } = await approvedProject();
  const other = world.makeProject('other', { a: 'A' });
  const ways = [
    { mcpRoots: [other] },
    { args: ['--root', other] },
    { args: ['--project', other] },
    { env: { DSH_OPS_ROOTS: other } },
    { env: { CLAUDE_PROJECT_DIR: other }, mcpRoots: [world.project] },
    { env: { WORKSPACE_FOLDER_PATHS: `${other},${world.project}` } },
  ];
  for (const way of ways) {
    const result = await (await world.connect(way)).read([read('a')]);
    expect(result).toMatchObject({
      code: 'approval_required',
      error: expect.stringContaining(other),
    });
  }
  expect(JSON.parse((await world.cli('roots', 'list', '--json')).stdout)).toMatchObject([
    { path: world.project },
  ]);
});

test('named roots narrow the reach and are searched together; a missing one is flagged', async () => {
  const { world, project } = await approvedProject({ a: 'hit' });
  const [gone, one, two] = ['gone', 'one', 'two'].map((name) =>
    world.makeProject(name, { a: 'hit' }),
  );
  for (const root of [gone, one, two]) await world.approve(root);
  rmSync(gone, { recursive: true });
  const agent = await world.connect({
    env: { DSH_OPS_ROOTS: [gone, one, two].join(path.delimiter) },
  });

  expect(agent.client.getInstructions()).toContain(`${gone} (missing)`);
  expect((await world.cli('roots', 'list')).stdout).toMatch(/gone +missing/);
  const found = await agent.read([{ op: 'grep', pattern: 'hit' }]);
  expect(found.preview.map((row) => row.root)).toEqual([undefined, two]);
  expect(found.skipped).toEqual([expect.stringContaining(gone)]);
  expect((await agent.change([write('b', '')])).error).toContain(`${gone} is missing`);
  expect((await agent.change([write('b', '')], { root: two })).status).toBe('completed');
  expect((await agent.read([read('a')], { root: project })).code).toBe('approval_required');
});

test('the innermost root decides the level', async () => {
  const { agent, project, world } = await approvedProject({
    'vendor/a': 'A',
    'vendor/mine/b': 'B',
  });
  await world.approve(path.join(project, 'vendor'), 'read');
  await world.approve(path.join(project, 'vendor/mine'), 'write');
  expect((await agent.change([write('vendor/new', '')])).code).toBe('approval_required');
  expect((await agent.change([write('mine/new', '')], { root: 'vendor' })).status).toBe(
    'completed',
  );
});

test('another project sees neither a root nor its results, until it is shared', async () => {
  const { agent, project, world } = await approvedProject();
  const receipt = await agent.change([write('a', 'A')]);
  const elsewhere = world.makeProject('elsewhere');
  await world.approve(elsewhere);
  const stranger = await world.connect({ cwd: elsewhere });
  const page = (by) => by.call('ops_result', { details_ref: receipt.details_ref });
  expect((await page(stranger)).code).toBe('not_found');
  expect((await stranger.change([undo(receipt)])).code).toBe('not_found');

  await world.approve(project, 'read', '--shared');
  expect((await page(stranger)).total).toBe(1);
  expect((await stranger.change([undo(receipt)])).code).toBe('approval_required');
  await world.cli('roots', 'remove', project);
  expect((await page(agent)).code).toBe('not_found');
  expect((await agent.read([read('a')])).code).toBe('approval_required');
  expect(readText(project, 'a')).toBe('A');
});

test('a client with no project gets the roots approved for it, and cannot ask for everything', async () => {
  const world = createWorld();
  const agent = await world.connect({ cwd: world.home, name: 'Desk App' });
  expect((await agent.read([read('a')])).error).toContain("FOLDER --access read --for 'Desk App'");
  for (const root of ['/', world.home, world.folder, world.state, '/etc']) {
    expect((await agent.read([read('a')], { root })).code, root).toBe('protected');
  }
  await world.approve(world.project, 'write', '--for', 'Desk App');
  await agent.change([write('a', 'A')]);
  expect(readText(world.project, 'a')).toBe('A');
  await world.approve(world.makeProject('second'), 'read', '--shared');
  expect((await agent.read([read('a')])).error).toMatch(/Several folders.*project.*second/);
});

test("a worktree inherits its repository's level only if each points to the other", async () => {
  const { world, project } = await approvedProject();
  const git = (...args) =>
    execa('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: project,
      env: world.env,
    });
  const [real, fake] = ['real', 'fake'].map((name) => path.join(world.folder, name));
  await git('init');
  await git('commit', '--allow-empty', '-m', 'first');
  await git('worktree', 'add', real);
  mkdirSync(fake);
  writeFileSync(path.join(fake, '.git'), readText(real, '.git'));
  expect((await (await world.connect({ cwd: real })).change([write('a', '')])).status).toBe(
    'completed',
  );
  expect((await (await world.connect({ cwd: fake })).change([write('a', '')])).code).toBe(
    'approval_required',
  );
});

test('requests from one project are limited', async () => {
  const world = createWorld();
  const agent = await world.connect();
  for (let index = 0; index < 8; index += 1)
    await agent.read([read('a')], { root: world.makeProject(`p${index}`) });
  expect((await world.status()).requests).toHaveLength(5);
});

test('a pause refuses every call, and outlasts the host', async () => {
  const { agent, world } = await approvedProject({ a: 'A' });
  await world.cli('pause');
  await world.killHost();
  expect((await agent.read([read('a')])).code).toBe('paused');
  await world.cli('resume');
  expect((await agent.read([read('a')])).status).toBe('completed');
});

test.each([
  [
    'deckhand.db',
    'not a database, though long enough to be taken for one'.repeat(99),
    'approval_required',
    'database was damaged',
  ],
  ['preferences.json', '{\n  "secretFiles": [', 'paused', 'line 2, column 19'],
  ['preferences.json', '{"secretFiles": "*.pem"}', 'paused', 'secretFiles'],
])(
  'a damaged %s allows nothing, is kept, and shows its cause',
  async (name, content, code, cause) => {
    const world = createWorld();
    await world.approve(world.project);
    writeFiles(world.state, { [name]: content });
    const result = await (await world.connect()).change([write('a', '')]);
    expect(result).toMatchObject({ code, error: expect.stringContaining(cause) });
    expect((await world.cli('status')).stdout).toContain(cause);
    const kept = readdirSync(world.state).find((each) => each.startsWith('damaged-'));
    expect(readText(world.state, kept, name)).toBe(content);
  },
);
