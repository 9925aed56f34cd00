import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { execaSync } from 'execa';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256 } from '../../support/files.ts';
import { read, undo, write } from '../../support/steps.ts';
import { approvedProject, createWorld, writeFiles } from '../../support/world.ts';

async function readOn(agent, name, stepLimits, batchLimits) {
  let text = '';
  for (let row = { next_line: 1 }; row.next_line; text += row.value) {
    const step = read(name, {
      start_line: row.next_line,
      start_char: row.next_char,
      ...stepLimits,
    });
    [row] = (await agent.read([step], batchLimits)).preview;
  }
  return text;
}

test('following next_line gives back the whole file, whatever the limits', async () => {
  const { agent, project } = await approvedProject();
  const piece = fc.constantFrom('\n', '\r\n', 'a', '😀', 'é"\\', 'long '.repeat(9));
  const limits = fc.record({
    limit: fc.integer({ min: 1, max: 5 }),
    max_chars: fc.integer({ min: 1, max: 60 }),
  });
  const property = fc.property(
    fc.array(piece, { maxLength: 15 }),
    limits,
    async (pieces, stepLimits) => {
      writeFiles(project, { file: pieces.join('') });
      expect(await readOn(agent, 'file', stepLimits)).toBe(pieces.join(''));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a row that is cut to fit says so, and still leads on to the rest', async () => {
  const content = `${'中"'.repeat(3000)}\n${'short\n'.repeat(900)}`;
  const { agent } = await approvedProject({ file: content });
  const { isError: _isError, ...receipt } = await agent.read([read('file')], { max_bytes: 1024 });
  expect(receipt.preview[0].truncated_fields).toEqual(['value']);
  expect(Buffer.byteLength(JSON.stringify(receipt))).toBeLessThanOrEqual(1024);
  expect(await readOn(agent, 'file', {}, { max_bytes: 1024 })).toBe(content);
});

test('a file too large to change can be read near its end, counted and hashed', async () => {
  const content = Array.from({ length: 3_000_000 }, (_, index) => `línea ${index + 1}\n`).join('');
  const { agent } = await approvedProject({ log: content });
  const { preview } = await agent.read([
    read('log', { start_line: 2_999_998, limit: 2 }),
    { op: 'count_lines', path: 'log' },
  ]);
  expect(preview).toMatchObject([
    { value: 'línea 2999998\nlínea 2999999\n', lines: 3_000_000, next_line: 3_000_000 },
    { count: 3_000_000, sha256: sha256(content) },
  ]);
  expect((await agent.change([write('log', '', { expected_sha256: sha256(content) })])).code).toBe(
    'too_large',
  );
});

test('a read says when it is lossy, and refuses what is no text file', async () => {
  const files = {
    old: Buffer.from('caf\xE9', 'latin1'),
    real: '\uFFFD',
    binary: 'a\0b',
    'folder/x': '',
  };
  const { agent, project } = await approvedProject(files);
  execaSync('mkfifo', [path.join(project, 'pipe')]);
  const { preview } = await agent.read([
    read('old'),
    read('old', { encoding: 'latin1' }),
    read('real'),
  ]);
  expect(preview.map(({ value, lossy }) => [value, lossy])).toEqual([
    ['caf\uFFFD', true],
    ['café', undefined],
    ['\uFFFD', undefined],
  ]);
  const refused = await agent.read([
    read('binary'),
    read('folder'),
    read('pipe'),
    read('real', { start_line: 9 }),
  ]);
  expect(refused.preview.map((row) => row.code)).toEqual([
    'binary',
    'not_a_file',
    'not_a_file',
    'invalid_arguments',
  ]);
  expect((await agent.change([write('pipe', '')])).code).toBe('not_a_file');
});

test('ops_result pages and filters', async () => {
  const { agent } = await approvedProject({ 'src/a': 'x y\nx\n', 'src_/b': 'y\n', 's%c': 'x\n' });
  const steps = [
    { id: 'many', op: 'grep_many', patterns: ['x', 'y'] },
    read('missing'),
    read('s%c'),
  ];
  const { details_ref: ref } = await agent.read(steps);
  const page = (args) => agent.call('ops_result', { details_ref: ref, ...args });
  const paths = async (args) => (await page(args)).items.map((row) => row.path);

  expect(await page({ offset: 1, limit: 2, fields: ['path', 'query'] })).toMatchObject({
    id: ref,
    state: 'partial_failure',
    total: 7,
    total_all: 7,
    items: [
      { path: 'src/a', query: 'y' },
      { path: 'src/a', query: 'x' },
    ],
    next_offset: 3,
    complete: false,
  });
  expect(await paths({ queries: ['y'] })).toEqual(['src/a', 'src_/b']);
  expect(await paths({ states: ['failed'] })).toEqual(['missing']);
  expect(await paths({ operations: ['read_text'], step_ids: ['s3', 'many'] })).toEqual(['s%c']);
  expect(await paths({ path_prefix: 's%' })).toEqual(['s%c', 's%c']);
  expect(await page({ path_prefix: 'src_', offset: 5 })).toMatchObject({
    total: 1,
    items: [],
    next_offset: null,
    complete: true,
  });
  expect((await page({ fields: ['colour'] })).code).toBe('invalid_arguments');
  expect(await page({ action: 'release' })).toEqual({ released: true, isError: false });
  expect((await page({})).code).toBe('released');
  expect((await agent.call('ops_result', { details_ref: 'none' })).code).toBe('not_found');
});

test('full stores evict the oldest, and go on working when all is released', async () => {
  const world = createWorld();
  writeFiles(world.state, {
    'preferences.json': '{"resultMegabytes": 0.05, "undoMegabytes": 0.05}',
  });
  await world.approve(world.project);
  const agent = await world.connect();
  const fill = (name) =>
    agent.change([
      write(name, randomBytes(15_000).toString('base64')),
      read(name, { max_chars: 20_000 }),
    ]);
  const receipts = [];
  for (let index = 0; index < 8; index += 1) receipts.push(await fill(`f${index}`));
  const page = ({ details_ref: ref }, action) =>
    agent.call('ops_result', { details_ref: ref, action });

  await expect.poll(async () => (await page(receipts[0])).code).toBe('released');
  expect((await page(receipts[7])).total).toBe(2);
  await expect
    .poll(async () => (await agent.change([undo(receipts[0])], { dry_run: true })).code)
    .toBe('expired');
  for (const receipt of receipts) expect((await page(receipt, 'release')).released).toBe(true);
  expect((await agent.change([undo(receipts[7])])).status).toBe('completed');
  expect((await page(await fill('again'))).total).toBe(2);
});
