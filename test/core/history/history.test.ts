import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readText, sha256, snapshot } from '../../support/files.ts';
import { read, replace, write } from '../../support/steps.ts';
import { approvedProject, writeFiles } from '../../support/world.ts';

async function start(files, level) {
  const { world, project, agent } = await approvedProject(files, level);
  const { control } = world;
  const change = async (...args) => (await agent.change(...args)).details_ref;
  const refs = async (query) => (await control('listHistory', query)).entries.map(({ ref }) => ref);
  return { world, project, agent, control, change, refs };
}

test('an entry says who did what, and its detail has the steps and a diff for each file', async () => {
  const { project, control, change } = await start({ 'a.txt': 'one\ntwo\n' });
  const steps = [replace('a.txt', 'two', '2'), write('new/b.txt', 'b\n')];
  const ref = await change(steps, { idempotency_key: 'k1' });
  await change(steps, { idempotency_key: 'k1' });

  expect(await control('getEntry', { ref })).toMatchObject({
    client: 'test-agent',
    tool: 'ops_batch',
    root: project,
    key: 'k1',
    status: 'completed',
    replays: 1,
    counts: { steps: 2, done: 2, changes: 2 },
    paths: ['a.txt', 'new/b.txt', 'new'],
    canUndo: true,
    rows: [{ operation: 'replace_text' }, { operation: 'write_text' }],
  });
  const { changes } = await control('listChanges', { ref, scope: 'entry' });
  expect(changes).toMatchObject([
    { path: 'a.txt', kind: 'changed' },
    { path: 'new/b.txt', kind: 'created' },
  ]);
  expect(await control('getFileDiff', { path: 'a.txt', range: changes[0].range })).toBe(
    '--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n',
  );
  await expect(control('getEntry', { ref: 'nope' })).rejects.toThrow('no entry "nope"');
});

test('search and filters', async () => {
  const { agent, control, change, refs } = await start({ 'seen.txt': '' });
  const first = await change([write('src/Fifty%.ts', '')], { idempotency_key: 'my-key' });
  const second = await change([write('fifty_.md', '')]);
  const refused = await change([replace('seen.txt', 'x', 'y')]);
  const { details_ref: look } = await agent.read([read('seen.txt')]);

  expect(await refs({})).toEqual([refused, second, first]);
  expect(await refs({ search: 'seen', includeReads: true })).toEqual([look, refused]);
  for (const search of ['SRC/fifty', 'y%', ' my-key ', first.slice(0, 10)])
    expect(await refs({ search }), search).toEqual([first]);
  expect(await refs({ search: 'y_' })).toEqual([second]);
  expect(await refs({ search: 'test-agent' })).toHaveLength(3);
  expect(await refs({ search: "' OR 1 --" })).toEqual([]);
  expect(await refs({ status: 'preflight_failed' })).toEqual([refused]);

  const { ref: undoing } = await control('undo', { ref: first, scope: 'entry' });
  expect(await refs({ status: 'undone' })).toEqual([first]);
  expect(await refs({ status: 'completed' })).toEqual([undoing, second]);
  await control('undo', { ref: undoing, scope: 'entry' });
  expect(await refs({ status: 'undone' })).toEqual([undoing]);
});

test('a search takes several words, a path as typed, and any alphabet', async () => {
  const { world, change, refs } = await start({ 'src/config.ts': 'a', 'other.ts': '' });
  const gemini = await world.connect({ name: 'gemini' });
  const edit = (await gemini.change([replace('src/config.ts', 'a', 'b')])).details_ref;
  const umlaut = await change([write('Über.md'.normalize('NFD'), '')]);
  await change([read('src/config.ts'), write('new.ts', '')]);

  for (const search of ['gemini config.ts', './src/config.ts', 'config.ts'])
    expect(await refs({ search }), search).toEqual([edit]);
  expect(await refs({ search: 'über' })).toEqual([umlaut]);
});

test('the person can undo after release and revoking, protected files included', async () => {
  const { world, project, control, change } = await start({ '.env': 'A=1', old: 'x' }, 'full');
  const before = snapshot(project);
  const ref = await change([
    replace('.env', '1', '2'),
    write('.vscode/tasks.json', '{}'),
    { op: 'delete', path: 'old', expected_sha256: sha256('x') },
  ]);
  await control('releaseBatch', { ref });
  await control('revokeGrants', { folder: project });
  await world.cli('stop');

  const result = await control('undo', { ref, scope: 'entry' });
  expect(result).toMatchObject({
    restored: ['.env', 'old'],
    removed: ['.vscode/tasks.json'],
  });
  expect(snapshot(project)).toEqual(before);
  expect((await control('listHistory')).entries).toMatchObject([
    { client: 'You', tool: 'undo' },
    { status: 'undone', undoneBy: result.ref, isReleased: true, canUndo: false },
  ]);
  await expect(control('undo', { ref, scope: 'entry' })).rejects.toThrow('undone already');
});

test.each(['on', 'off'])(
  'a conflict undoes nothing, and names each file and who changed it, with recording %s',
  async (state) => {
    const { world, project, control, change } = await start();
    await world.cli('roots', 'record', project, state);
    const ref = await change(['a', 'b', 'c', 'd'].map((name) => write(name, 'one')));
    const later = await change([replace('a', 'one', 'two'), replace('b', 'one', 'two')]);
    writeFiles(project, { b: 'by hand' });
    rmSync(path.join(project, 'c'));
    const before = snapshot(project);

    expect(await control('undo', { ref, scope: 'entry' })).toMatchObject({
      isUndone: false,
      conflicts: [
        { path: 'a', since: 'changed', by: { ref: later, client: 'test-agent' } },
        { path: 'b', since: 'changed', by: null },
      ],
      others: 1,
    });
    const { exitCode, stdout } = await world.cli('undo', ref);
    expect([exitCode, snapshot(project)]).toEqual([1, before]);
    expect(stdout).toContain(`a was changed by test-agent in ${later}`);
    expect(stdout).toMatch(
      /To be undone, by test-agent[^]*\+one[^]*Later, by another program[^]*\+by hand/,
    );
    expect(stdout).toContain('--skip-conflicts to undo the other 1 file');

    await world.cli('undo', ref, '--skip-conflicts');
    expect(Object.keys(snapshot(project))).toEqual(['.git', 'a', 'b']);
    const forced = JSON.parse((await world.cli('undo', ref, '--force', '--json')).stdout);
    expect(Object.keys(snapshot(project))).toEqual(['.git']);
    await world.cli('undo', forced.ref);
    expect(readText(project, 'b')).toBe('by hand');
  },
);

test('`deckhand history` and `deckhand undo`, with control characters made visible', async () => {
  const { world, project, change } = await start({ a: '\told\r\n' });
  const ref = await change([replace('a', 'old', '\u001B[2Jnew')]);
  expect((await world.cli('history')).stdout).toMatch(
    new RegExp(`${ref} +project +test-agent +completed +a`),
  );
  expect(JSON.parse((await world.cli('history', '--search', 'zzz', '--json')).stdout)).toEqual([]);
  expect((await world.cli('history', ref, '--diff')).stdout).toContain('-\told\n+\t\\u{1b}[2Jnew');
  expect((await world.cli('history', '--limit', 'x')).stderr).toContain('limit');
  expect((await world.cli('undo', ref)).stdout).toContain('Restored a');
  expect(readText(project, 'a')).toBe('\told\r\n');
});

test('`deckhand history` shows commands among the batches, newest first', async () => {
  const { world, agent, change } = await start({}, 'full');
  const ref = await change([write('a', '')]);
  await agent.call('shell_run', { command: 'exit 3' });
  const items = async (...flags) =>
    JSON.parse((await world.cli('history', '--json', ...flags)).stdout);
  await expect
    .poll(() => items())
    .toMatchObject([
      { kind: 'command', command: 'exit 3', exitCode: 3 },
      { kind: 'batch', ref },
    ]);
  expect(await items('--search', 'exit')).toHaveLength(1);
  expect((await world.cli('history')).stdout).toMatch(/test-agent +exit 3 +\$ exit 3/);
});
