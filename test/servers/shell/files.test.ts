import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { modeOf, readBytes, readText, snapshot } from '../../support/files.ts';
import { undo } from '../../support/steps.ts';
import { approvedProject } from '../../support/world.ts';

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

async function fileProject(files) {
  const started = await approvedProject(files);
  const on = (tool, file, args) =>
    started.agent.call(tool, { ...args, path: path.join(started.project, file) });
  return {
    ...started,
    on,
    grep: (pattern, file = '', args = {}) => on('grep_files', file, { pattern, ...args }),
  };
}

test('write_file creates, appends once under a key, and can be undone', async () => {
  const { on, agent, project } = await fileProject({ 'wide.txt': utf16('a') });
  expect(await on('write_file', 'new/a.txt', { content: 'é' })).toEqual({
    path: path.join(project, 'new/a.txt'),
    bytes_written: 2,
    created: true,
    appended: false,
    details_ref: expect.any(String),
    isError: false,
  });
  const append = { content: 'x', append: true, idempotency_key: 'once' };
  const appended = await on('write_file', 'new/a.txt', append);
  expect(appended).toMatchObject({ bytes_written: 1, created: false, appended: true });
  expect(await on('write_file', 'new/a.txt', append)).toEqual({ ...appended, deduplicated: true });
  expect(readText(project, 'new/a.txt')).toBe('éx');
  await agent.change([undo(appended)]);
  expect(readText(project, 'new/a.txt')).toBe('é');

  await on('write_file', 'wide.txt', { content: 'b', append: true });
  expect(readBytes(project, 'wide.txt')).toEqual(utf16('ab'));
});

test('appends that race all arrive', async () => {
  const { on, project } = await fileProject();
  await Promise.all(
    Array.from({ length: 20 }, () => on('write_file', 'log', { content: 'x', append: true })),
  );
  expect(readText(project, 'log')).toBe('x'.repeat(20));
});

test('edit_file follows a symlink and keeps the mark, the endings and the mode', async () => {
  const { on, project } = await fileProject({
    'a.sh': { content: '\uFEFFa\r\nb\r\nb', mode: 0o755 },
  });
  symlinkSync('a.sh', path.join(project, 'link'));
  expect(
    (await on('edit_file', 'link', { old_text: 'a\nb', new_text: '$&\nb' })).replacements,
  ).toBe(1);
  expect(
    (await on('edit_file', 'a.sh', { old_text: 'b', new_text: 'c', replace_all: true }))
      .replacements,
  ).toBe(2);
  expect([readText(project, 'a.sh'), modeOf(project, 'a.sh')]).toEqual([
    '\uFEFF$&\r\nc\r\nc',
    0o755,
  ]);
});

test('a refused call names its cause and changes nothing', async () => {
  const { on, grep, agent, world, project } = await fileProject({
    a: 'x x',
    '.env': 'KEY=1',
    'sub/b': '',
  });
  symlinkSync(world.makeProject('outside'), path.join(project, 'out'));
  await execa('mkfifo', [path.join(project, 'pipe')]);
  symlinkSync('loop', path.join(project, 'loop'));
  const before = snapshot(project);
  const content = 'y';
  const codes = {
    count_mismatch: [on('edit_file', 'a', { old_text: 'x', new_text: 'y' })],
    no_match: [on('edit_file', 'a', { old_text: 'z', new_text: 'y' })],
    not_found: [
      on('write_file', 'no/b', { content, create_dirs: false }),
      grep('a', 'gone'),
      on('file_lockers', 'gone'),
    ],
    not_a_file: [
      on('write_file', 'sub', { content }),
      on('write_file', 'pipe', { content }),
      grep('a', 'pipe'),
      on('file_lockers', 'sub'),
    ],
    protected: [
      on('write_file', '.git/config', { content }),
      on('write_file', '.env', { content, append: true }),
      grep('K', '.env'),
      grep('a', '../state/host.log'),
    ],
    approval_required: [on('write_file', 'out/b', { content }), grep('a', 'out')],
    invalid_path: [agent.call('write_file', { path: 'loop/a', content })],
    invalid_arguments: [grep('(a')],
  };
  for (const [code, calls] of Object.entries(codes)) {
    expect((await Promise.all(calls)).map((result) => result.code)).toEqual(calls.map(() => code));
  }
  expect(snapshot(project)).toEqual(before);
});

test('grep_files gives context, counts files, and skips what its path does not name', async () => {
  const { grep, project } = await fileProject({
    '.gitignore': 'dist\nbig*',
    'src/a.ts': 'one\r\ntwo Hit\r\nthree hit\r\n',
    'src/b.md': 'none',
    'dist/c.ts': 'hit',
    'node_modules/d.ts': 'hit',
    '.env': 'hit',
    'big [1].txt': `${'.\n'.repeat(3_000_000)}hit`,
    binary: '\0hit',
  });
  const file = path.join(project, 'src/a.ts');
  expect(await grep('hit$', 'src', { context_lines: 2 })).toEqual({
    matches: [
      { file, line_number: 2, line: 'two Hit', before: ['one'], after: ['three hit'] },
      { file, line_number: 3, line: 'three hit', before: ['one', 'two Hit'], after: [] },
    ],
    files_scanned: 2,
    truncated: false,
    isError: false,
  });
  expect((await grep('hit')).matches.map((match) => match.file)).toEqual([file, file]);
  for (const named of ['dist', 'node_modules', 'big [1].txt', 'binary']) {
    expect((await grep('hit', named)).matches, named).toHaveLength(1);
  }
  expect((await grep('hit', '', { glob: '*.md' })).matches).toEqual([]);
  expect((await grep('Hit', '', { case_sensitive: true })).matches).toHaveLength(1);
  expect(await grep('hit', '', { max_results: 1 })).toMatchObject({
    matches: [{ line_number: 2 }],
    truncated: true,
  });
});

test("grep_files reads JavaScript's syntax", async () => {
  const lines = ['price é', 'a[0] && b', '<b>', 'x/y', 'aa', '\\u0041'];
  const { grep } = await fileProject({ a: lines.join('\n') });
  const patterns = [
    /(?<=price )\u00e9/,
    /[[]0/,
    /[&&]/,
    /x\/y/,
    /(?<c>a)\k<c>/,
    /x[^]y/,
    /\\u0041/,
  ].map((each) => each.source);
  for (const pattern of [...patterns, String.raw`\<b\>`]) {
    const expected = lines.filter((line) => new RegExp(pattern).test(line));
    expect(
      (await grep(pattern)).matches?.map((match) => match.line),
      pattern,
    ).toEqual(expected);
  }
});

test('a regex that backtracks ends quickly, and many hits still fit a result', async () => {
  const { grep } = await fileProject({
    'slow/a': `${'a'.repeat(80)}!`,
    many: `${'hit '.repeat(50)}\n`.repeat(1000),
  });
  expect(await grep('^(a+)+$', 'slow')).toMatchObject({ matches: [], isError: false });
  expect((await grep('^(?=a)(a|aa)+$', 'slow')).skipped).toEqual([
    expect.stringContaining('limit'),
  ]);
  const many = await grep('hit', 'many', { max_results: 1000, context_lines: 5 });
  expect(many.truncated).toBe(true);
  expect(JSON.stringify(many).length).toBeLessThan(36_000);
});
