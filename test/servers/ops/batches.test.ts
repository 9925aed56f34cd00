import { existsSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readText, sha256, snapshot } from '../../support/files.ts';
import { canMount, mountSmallDisk } from '../../support/small-disk.ts';
import { read, replace, undo, write } from '../../support/steps.ts';
import { approvedProject } from '../../support/world.ts';

const remove = (name, content) => ({
  op: 'delete',
  path: name,
  expected_sha256: content && sha256(content),
});

test('every kind of step runs, and later steps see earlier ones', async () => {
  const { agent, project } = await approvedProject({ 'a.txt': 'one\ntwo\n', gone: 'x' });
  const receipt = await agent.change(
    [
      read('a.txt', { id: 'first' }),
      replace('a.txt', 'two', 'TODO', { expected_sha256: '$first.sha256' }),
      { op: 'mkdir', path: 'x/y' },
      { op: 'copy', path: 'a.txt', to: 'x/b.txt' },
      { op: 'assert_equal', path: 'a.txt', other: 'x/b.txt' },
      { op: 'move', path: 'x/b.txt', to: 'c.txt' },
      write('d.txt', 'é\n'),
      remove('gone', 'x'),
      { op: 'exists', path: 'x/y' },
      { op: 'assert_contains', path: 'c.txt', text: 'one\nTODO' },
      { op: 'count_lines', path: 'c.txt' },
      { op: 'sha256', path: 'd.txt' },
      { op: 'glob', pattern: '**/*' },
      { op: 'grep', pattern: 'todo' },
      { op: 'grep_many', patterns: ['two', 'é'] },
    ],
    { max_bytes: 20_000 },
  );
  const edited = sha256('one\nTODO\n');
  expect(receipt).toMatchObject({
    status: 'completed',
    steps_total: 15,
    done: 15,
    failed: 0,
    pending: 0,
    preview_next_offset: null,
  });
  expect(receipt.preview).toEqual([
    {
      step_id: 'first',
      path: 'a.txt',
      line: 1,
      value: 'one\ntwo\n',
      lines: 2,
      sha256: sha256('one\ntwo\n'),
    },
    { step_id: 's2', path: 'a.txt', sha256: edited, count: 2, bytes: 9, replacements: 1 },
    { step_id: 's3', path: 'x/y' },
    { step_id: 's4', path: 'a.txt', value: 'x/b.txt', sha256: edited, bytes: 9 },
    { step_id: 's5', path: 'a.txt', other: 'x/b.txt', value: true, sha256: edited },
    { step_id: 's6', path: 'x/b.txt', value: 'c.txt' },
    { step_id: 's7', path: 'd.txt', sha256: sha256('é\n'), count: 1, bytes: 3 },
    { step_id: 's8', path: 'gone' },
    { step_id: 's9', path: 'x/y', value: true },
    { step_id: 's10', path: 'c.txt', value: true, sha256: edited },
    { step_id: 's11', path: 'c.txt', count: 2, sha256: edited },
    { step_id: 's12', path: 'd.txt', sha256: sha256('é\n') },
    ...['a.txt', 'c.txt', 'd.txt'].map((name) => ({ step_id: 's13', path: name })),
    ...['a.txt', 'c.txt'].map((name) => ({ step_id: 's14', path: name, line: 2, value: 'TODO' })),
    { step_id: 's15', query: 'é', path: 'd.txt', line: 1, value: 'é' },
  ]);
  expect(Object.keys(snapshot(project)).toSorted()).toEqual([
    '.git',
    'a.txt',
    'c.txt',
    'd.txt',
    'x',
    'x/y',
  ]);
});

test.each([
  [
    'a delete, then an edit with stale text',
    [remove('a', 'A'), replace('b', 'stale', '')],
    'no_match',
  ],
  ['a move onto a file', [{ op: 'move', path: 'a', to: 'b' }], 'exists'],
  ['a copy onto a file', [{ op: 'copy', path: 'a', to: 'b' }], 'exists'],
  ['a write onto a file', [write('a', '', { expected_sha256: null })], 'exists'],
  [
    'a stale hash',
    [write('new', ''), write('a', '', { expected_sha256: sha256('old') })],
    'hash_mismatch',
  ],
  [
    'a hash from no step',
    [write('a', '', { expected_sha256: '$later.sha256' })],
    'invalid_arguments',
  ],
  ['a delete with no hash', [remove('a')], 'exists'],
  ['a delete of a full folder', [remove('folder')], 'not_empty'],
  ['a file under a file', [write('a/b', '')], 'exists'],
  ['a read-only target', [replace('a', 'A', 'x'), replace('locked', 'L', 'x')], 'read_only'],
  [
    'a file over 16 MiB',
    [
      replace('a', 'A', 'x'.repeat(5000)),
      replace('a', 'x', 'y'.repeat(5000), { replace_all: true }),
    ],
    'too_large',
  ],
])('%s changes nothing, and does not spend the key', async (_name, steps, code) => {
  const files = { a: 'A', b: 'B', 'folder/c': 'C', locked: { content: 'L', mode: 0o444 } };
  const { agent, project } = await approvedProject(files);
  const before = snapshot(project);
  const receipt = await agent.change(steps, { idempotency_key: 'k' });
  expect(receipt).toMatchObject({
    status: 'preflight_failed',
    code,
    isError: true,
    done: 0,
    failed: 1,
  });
  expect(snapshot(project)).toEqual(before);
  expect((await agent.change([write('z', '')], { idempotency_key: 'k' })).status).toBe('completed');
});

test.runIf(canMount)('a disk that fills up mid-batch is rolled back', async () => {
  const { agent, project } = await approvedProject();
  mountSmallDisk(path.join(project, 'disk'), '256k');
  writeFileSync(path.join(project, 'disk/old'), 'old');
  const before = snapshot(project);
  const files = Array.from({ length: 8 }, (_, index) =>
    write(`disk/new/${index}`, 'x'.repeat(60_000)),
  );
  const receipt = await agent.change([remove('disk/old', 'old'), write('first', ''), ...files], {
    idempotency_key: 'k',
  });
  expect(receipt).toMatchObject({
    status: 'rolled_back',
    code: 'disk_full',
    isError: true,
    failed: 1,
  });
  expect(receipt.preview[0].state).toBe('failed');
  expect(snapshot(project)).toEqual(before);
  expect((await agent.change([files[0]], { idempotency_key: 'k' })).status).toBe('completed');
});

test('a failing step that comes ninth is shown first, and the others still run', async () => {
  const { agent, project } = await approvedProject({ a: 'A' });
  const receipt = await agent.read([
    ...Array.from({ length: 8 }, () => read('a')),
    read('missing'),
    read('a'),
  ]);
  expect(receipt).toMatchObject({
    status: 'partial_failure',
    done: 9,
    failed: 1,
    isError: false,
    preview_next_offset: null,
  });
  expect(receipt.preview).toHaveLength(10);
  expect(receipt.preview[0]).toMatchObject({ step_id: 's9', state: 'failed', code: 'not_found' });
  expect(receipt.preview[0].error).toContain(project);
  expect((await agent.read([read('missing')])).isError).toBe(true);
});

test('the same keyed append, sent twice at once and again after a restart, lands once', async () => {
  const { agent, project, world } = await approvedProject({ log: 'end' });
  const other = await world.connect();
  const append = (by) =>
    by.change([replace('log', 'end', 'line\nend')], { idempotency_key: 'once' });
  const receipts = await Promise.all([append(agent), append(agent), append(other)]);
  await world.killHost();
  receipts.push(await append(other));
  expect(readText(project, 'log')).toBe('line\nend');
  expect(receipts.filter((receipt) => !receipt.deduplicated)).toHaveLength(1);
  for (const receipt of receipts)
    expect(receipt).toEqual({ ...receipts[0], deduplicated: receipt.deduplicated });
});

test('a key is for one set of steps in one root, and outlives its rows and its changes', async () => {
  const { agent, project } = await approvedProject({ 'sub/x': '' });
  const send = (content, extra) =>
    agent.change([write('a', content)], { idempotency_key: 'k', ...extra });
  const first = await send('1');
  expect((await send('2')).code).toBe('key_conflict');
  expect(await send('2', { root: 'sub' })).toMatchObject({
    status: 'completed',
    deduplicated: false,
  });

  await agent.call('ops_result', { details_ref: first.details_ref, action: 'release' });
  const released = await send('1');
  expect(released).toMatchObject({ status: 'released', done: 1, isError: false });
  expect(released).not.toHaveProperty('preview');

  const undone = await agent.change([undo(first)]);
  expect(await send('1')).toMatchObject({ status: 'undone', isError: true });
  expect(existsSync(path.join(project, 'a'))).toBe(false);
  await agent.change([undo(undone)]);
  expect((await send('1')).status).toBe('released');
  expect(readText(project, 'a')).toBe('1');
});

test('an undo is refused whole if one of its files has changed since', async () => {
  const { agent, project } = await approvedProject({ a: 'old', b: 'old' });
  const receipt = await agent.change([replace('a', 'old', 'new'), replace('b', 'old', 'new')]);
  writeFileSync(path.join(project, 'b'), 'by hand');
  const refused = await agent.change([undo(receipt)]);
  expect(refused).toMatchObject({ status: 'preflight_failed', code: 'undo_conflict' });
  expect(refused.error).toMatch(/conflict with it in: b\.$/);
  expect(readText(project, 'a')).toBe('new');
});

test("an undo leaves a new folder that holds somebody else's files", async () => {
  const { agent, project } = await approvedProject();
  const receipt = await agent.change([write('new/mine', '')]);
  mkdirSync(path.join(project, 'new/theirs'));
  expect((await agent.change([undo(receipt)])).preview).toEqual([
    { step_id: 's1', path: 'new/mine', value: 'removed' },
  ]);
  expect(Object.keys(snapshot(project))).toEqual(['.git', 'new', 'new/theirs']);
});

test('a dry run needs no key, returns the diff and changes nothing', async () => {
  const lines = Array.from({ length: 9000 }, (_, index) => `line ${index + 1}\n`);
  const { agent, project } = await approvedProject({ long: lines.join('') });
  const before = snapshot(project);
  const receipt = await agent.read([replace('long', 'line 5000\n', 'new\n'), write('b', 'é\n')], {
    dry_run: true,
  });
  expect(receipt.preview.map((row) => row.diff)).toEqual([
    '--- a/long\n+++ b/long\n@@ -4997,7 +4997,7 @@\n line 4997\n line 4998\n line 4999\n-line 5000\n+new\n line 5001\n line 5002\n line 5003\n',
    '--- /dev/null\n+++ b/b\n@@ -0,0 +1,1 @@\n+é\n',
  ]);
  expect(snapshot(project)).toEqual(before);
  expect((await agent.change([undo(receipt)])).code).toBe('not_found');
});

test('reads never see half a batch', async () => {
  const names = Array.from({ length: 100 }, (_, index) => `f${index}`);
  const { agent, world } = await approvedProject(
    Object.fromEntries(names.map((name) => [name, 'v0'])),
  );
  const reader = await world.connect();
  const writer = { isDone: false };
  const writing = (async () => {
    for (let round = 0; round < 15; round += 1) {
      await agent.change(names.map((name) => replace(name, `v${round}`, `v${round + 1}`)));
    }
    writer.isDone = true;
  })();
  while (!writer.isDone) {
    const { preview } = await reader.read([read('f0'), { op: 'grep', pattern: 'v' }, read('f99')], {
      max_bytes: 30_000,
    });
    expect(preview).toHaveLength(102);
    expect(new Set(preview.map((row) => row.value)).size).toBe(1);
  }
  await writing;
});

test('a key that is still running says so, and cancelling its call stops the work', async () => {
  const { agent, project } = await approvedProject({ endless: '' });
  truncateSync(path.join(project, 'endless'), 2 ** 40);
  const batch = {
    idempotency_key: 'k',
    steps: [write('a', ''), { op: 'sha256', path: 'endless' }],
  };
  const cancel = new AbortController();
  const first = agent.call('ops_batch', batch, { signal: cancel.signal });
  const second = await agent.call('ops_batch', batch);
  expect(second).toMatchObject({ status: 'in_progress', isError: false, deduplicated: true });
  expect((await agent.call('ops_result', { details_ref: second.details_ref })).state).toBe(
    'in_progress',
  );

  cancel.abort();
  await expect(first).rejects.toThrow('aborted');
  expect((await agent.change([write('a', '')])).status).toBe('completed');
});
