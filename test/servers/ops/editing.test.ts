import { linkSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { modeOf, readBytes, readText, sha256, snapshot } from '../../support/files.ts';
import { read, replace, write } from '../../support/steps.ts';
import { approvedProject, writeFiles } from '../../support/world.ts';

const latin1 = (text) => Buffer.from(text, 'latin1');
const utf16le = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const utf16be = (text) => utf16le(text).swap16();
const hex = (digits) => Buffer.from(digits, 'hex');

// Name, the file, what is replaced by what, and the file afterwards.
const edits = [
  ['LF text in a CRLF file', 'a\r\nb\r\nc\r\n', ['b\n', 'x\ny\n'], 'a\r\nx\r\ny\r\nc\r\n'],
  ['a pattern that starts at a line end', 'a\r\nb\r\n', ['\nb', '\nx'], 'a\r\nx\r\n'],
  ['lines added to the last line', 'a\r\nb', ['b', 'b\nc'], 'a\r\nb\r\nc'],
  ['mixed endings', 'a\nb\r\nc\nd\r\n', ['a\nb\nc', 'A\nB\nC'], 'A\nB\r\nC\nd\r\n'],
  ['endings that are spelled out', 'a\r\nb\r\n', ['\r\n', '\n', { replace_all: true }], 'a\nb\n'],
  ['no final newline', 'a\nb', ['a', 'x'], 'x\nb'],
  ['a stray byte E9', latin1('caf\xE9 old'), ['old', 'new'], latin1('caf\xE9 new')],
  ['UTF-8 with a mark', '\uFEFFé old', ['é old', 'ü new'], '\uFEFFü new'],
  ['UTF-16LE', utf16le('é old\r\n'), ['old\n', '新\n'], utf16le('é 新\r\n')],
  ['UTF-16BE', utf16be('é old'), ['old', '😀'], utf16be('é 😀')],
  ['latin1, named', latin1('caf\xE9'), ['é', 'è', { encoding: 'latin1' }], latin1('caf\xE8')],
  [
    'a GBK trail byte that looks like ASCII',
    hex('814040'),
    ['@', '中', { encoding: 'gbk' }],
    hex('8140d6d0'),
  ],
  ['dollar signs', 'a', ['a', "$& $1 $'"], "$& $1 $'"],
  [
    'whole words',
    'id idé _id (id) éid —id',
    ['id', 'key', { whole_word: true, count: 3 }],
    'key idé _id (key) éid —key',
  ],
];

test('an edit changes the replaced bytes and no others', async () => {
  const { agent, project } = await approvedProject();
  for (const [name, before, edit, after] of edits) {
    writeFiles(project, { file: before });
    const receipt = await agent.change([replace('file', ...edit)]);
    expect(receipt.preview[0], name).toMatchObject({ sha256: sha256(after) });
    expect(readBytes(project, 'file'), name).toEqual(Buffer.from(after));
  }
});

test('an edit that would damage text is refused', async () => {
  const { agent, project } = await approvedProject({ old: latin1('caf\xE9 x'), plain: 'x' });
  const before = snapshot(project);
  const receipt = await agent.change([
    replace('old', 'x', 'ü'),
    replace('old', 'x', '中', { encoding: 'latin1' }),
    replace('plain', 'x', '\uD800'),
    replace('plain', 'x', 'y', { encoding: 'klingon' }),
  ]);
  expect(receipt.preview.map((row) => row.code)).toEqual([
    'encoding',
    'encoding',
    'encoding',
    'invalid_arguments',
  ]);
  expect(snapshot(project)).toEqual(before);
});

test('a miss in a file whose lines end in a lone CR says so, and its advice works', async () => {
  const { agent, project } = await approvedProject({ mac: 'one\rtwo\rthree\r' });
  expect((await agent.change([replace('mac', 'one\ntwo', '1\n2')])).error).toContain('lone CR');
  await agent.change([replace('mac', 'one\rtwo', '1\r2')]);
  expect(readText(project, 'mac')).toBe('1\r2\rthree\r');
});

test('reading a marked file and writing it back leaves it the same', async () => {
  const { agent, project } = await approvedProject({ wide: utf16le('é\r\n'), marked: '\uFEFFé\n' });
  const before = snapshot(project);
  const { preview } = await agent.read([read('wide'), read('marked')]);
  expect(preview.map((row) => row.value)).toEqual(['é\r\n', 'é\n']);
  const receipt = await agent.change(
    preview.map((row) => write(row.path, row.value, { expected_sha256: row.sha256 })),
  );
  expect(receipt.status).toBe('completed');
  expect(snapshot(project)).toEqual(before);
});

test('a mode stays, and the umask decides for a new file', async () => {
  const { agent, project } = await approvedProject({
    run: { content: 'old', mode: 0o755 },
    usual: '',
  });
  await agent.change([
    replace('run', 'old', 'new'),
    write('deep/er/new', 'text'),
    { op: 'copy', path: 'run', to: 'copied' },
    { op: 'move', path: 'copied', to: 'moved' },
  ]);
  expect([modeOf(project, 'run'), modeOf(project, 'moved')]).toEqual([0o755, 0o755]);
  expect(modeOf(project, 'deep/er/new')).toBe(modeOf(project, 'usual'));
});

test('replacing a file splits its hard links', async () => {
  const { agent, project, world } = await approvedProject({ linked: 'old' });
  linkSync(path.join(project, 'linked'), path.join(world.folder, 'store'));
  await agent.change([replace('linked', 'old', 'new')]);
  expect(readText(world.folder, 'store')).toBe('old');
  expect(statSync(path.join(project, 'linked')).nlink).toBe(1);
});

test('text that occurs three times is an error with the count', async () => {
  const { agent, project } = await approvedProject({ file: 'x\ny\nx\nx\n' });
  const receipt = await agent.change([replace('file', 'x', 'z')]);
  expect(receipt).toMatchObject({
    status: 'preflight_failed',
    code: 'count_mismatch',
    isError: true,
  });
  expect(receipt.error).toContain('3 times (line 1, 3, 4)');
  expect(readText(project, 'file')).toBe('x\ny\nx\nx\n');
});

test('a miss names the nearest line', async () => {
  const { agent } = await approvedProject({ file: 'one\n\tconst total = sum(a, é);\nthree\n' });
  const receipt = await agent.change([replace('file', '  const total = sum(a,b);', '')]);
  expect(receipt.error).toMatch(/0 times.*line 2: \tconst total = sum\(a, é\);/);
});

test('parallel edits to one file all land, from one client or two', async () => {
  const lines = Array.from({ length: 20 }, (_, index) => `line ${index};`);
  const { agent, project, world } = await approvedProject({ file: lines.join('\n') });
  const other = await world.connect();
  const edit = (by, line) => by.change([replace('file', line, line.toUpperCase())]);
  await Promise.all(lines.slice(0, 10).map((line) => edit(agent, line)));
  await Promise.all(lines.slice(10).map((line, index) => edit(index % 2 ? agent : other, line)));
  expect(readText(project, 'file')).toBe(lines.join('\n').toUpperCase());
});

test('others are served while a large file is searched for text that is not in it', async () => {
  const { agent, world } = await approvedProject({
    large: 'some usual line\n'.repeat(130_000),
    small: 'x',
  });
  const other = await world.connect();
  let isEditDone = false;
  const misses = Array.from({ length: 400 }, () => replace('large', 'some unusual line', ''));
  const editing = agent.change(misses).finally(() => (isEditDone = true));
  await expect.poll(async () => (await world.status()).busy).toBe(true);
  expect((await other.read([read('small')])).status).toBe('completed');
  expect(isEditDone).toBe(false);
  expect(await editing).toMatchObject({ code: 'no_match', failed: 400 });
});
