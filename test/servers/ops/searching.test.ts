import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { byHand, withGitIdentity } from '../../support/history.ts';
import { approvedProject, writeFiles } from '../../support/world.ts';

const rows = async (agent, step) => (await agent.read([step], { max_bytes: 262_144 })).preview;
const paths = async (agent, step) => (await rows(agent, step)).map((row) => row.path);
const holding = (text, names) => Object.fromEntries(names.map((name) => [name, text]));

test.each(['a repository', 'a plain folder'])(
  'in %s, searches skip what is ignored, binary or secret',
  async (kind) => {
    const { agent, project, world } = await approvedProject({
      ...holding('hit', [
        'a.log',
        'built/b.js',
        'node_modules/c.js',
        '.github/d.yml',
        'e.js',
        '.env',
        '.git/config',
      ]),
      '.gitignore': '\uFEFF*.log\r\nbuilt/\r\n',
      'early.bin': '\0hit',
      'late.bin': `hit\n${'x\n'.repeat(200_000)}\0`,
    });
    writeFiles(world.folder, { '.gitignore': '*', outside: 'hit' });
    symlinkSync(path.join(world.folder, 'outside'), path.join(project, 'link'));
    if (kind === 'a plain folder') rmSync(path.join(project, '.git'), { recursive: true });
    const grep = { op: 'grep', pattern: 'hit' };
    expect(await paths(agent, grep)).toEqual(['.github/d.yml', 'e.js']);
    for (const glob of ['*.log', 'built/**', 'built/b.js', 'node_modules/**', '.git/*', '.env']) {
      expect(await paths(agent, { ...grep, glob }), glob).toEqual([]);
    }
    expect(await paths(agent, { ...grep, include_ignored: true })).toEqual([
      '.github/d.yml',
      'a.log',
      'built/b.js',
      'e.js',
      'node_modules/c.js',
    ]);
  },
);

test("globs have ripgrep's syntax", async () => {
  const names = [
    'a.ts',
    'app/(auth)/[id].tsx',
    'lib/a.ts',
    'lib/b.js',
    'lib/deep/c.ts',
    'odd\nname: 1',
    'x y/é+.md',
  ];
  const { agent } = await approvedProject(holding('hit', names));
  const cases = {
    '**/*': names,
    '*.ts': ['a.ts', 'lib/a.ts', 'lib/deep/c.ts'],
    '/*.ts': ['a.ts'],
    './lib/*.{ts,js}': ['lib/a.ts', 'lib/b.js'],
    'lib/**/[!a].ts': ['lib/deep/c.ts'],
    'lib/deep/': ['lib/deep/c.ts'],
    'app/(auth)/*': ['app/(auth)/[id].tsx'],
    '\\[id\\].tsx': ['app/(auth)/[id].tsx'],
    'x y/?+.md': ['x y/é+.md'],
    '!lib': names.filter((name) => !name.startsWith('lib')),
    '*.none': [],
  };
  for (const [glob, expected] of Object.entries(cases)) {
    expect(await paths(agent, { op: 'glob', pattern: glob }), glob).toEqual(expected);
    expect(await paths(agent, { op: 'grep', pattern: 'hit', glob }), glob).toEqual(expected);
  }
  for (const pattern of ['../*', '*.{ts', '[a', 'x[z-a]']) {
    expect((await agent.read([{ op: 'glob', pattern }])).code, pattern).toBe('invalid_arguments');
  }
});

test('a limit returns a prefix of the order by path and line, and is flagged', async () => {
  const names = Array.from({ length: 300 }, (_, index) => `d${index % 7}/f${index}`);
  const { agent } = await approvedProject(holding('hit\nhit\n', names));
  const receipt = await agent.read([{ id: 'g', op: 'grep', pattern: 'hit', limit: 41 }], {
    max_bytes: 30_000,
  });
  const all = names.toSorted().flatMap((name) => [`${name}:1`, `${name}:2`]);
  expect(receipt.preview.map((row) => `${row.path}:${row.line}`)).toEqual(all.slice(0, 41));
  expect(receipt.truncated).toEqual(['g']);
  expect(await agent.read([{ op: 'grep', pattern: 'hit', limit: 600 }])).not.toHaveProperty(
    'truncated',
  );
});

test('one grep_many gets a compact receipt, and a line with two terms counts for both', async () => {
  const { agent } = await approvedProject({ a: 'todo fixme\n', b: 'TODO\n'.repeat(9) });
  const receipt = await agent.read([
    { op: 'grep_many', patterns: ['TODO', 'FIXME', '__proto__'], limit: 7 },
  ]);
  expect(Object.entries(receipt.preview)).toEqual([
    [
      'TODO',
      [
        ['a', 1],
        ['b', 1],
        ['b', 2],
        ['b', 3],
        ['b', 4],
      ],
    ],
    ['FIXME', [['a', 1]]],
    ['__proto__', []],
  ]);
  expect(receipt).toMatchObject({
    status: 'completed',
    details_total: 8,
    truncated: ['s1'],
    preview_next_offset: 6,
  });
  expect(receipt).not.toHaveProperty('steps_total');
});

test('long lines are clipped around the match, in any encoding with a mark', async () => {
  const line = `${'é'.repeat(5000)} needle ${'x'.repeat(5000)} thread`;
  const { agent } = await approvedProject({
    min: `first\r\n${line}\r\n`,
    wide: Buffer.from(`\uFEFF\n${line}`, 'utf16le'),
  });
  const around = expect.stringMatching(/^…é{50,} needle x{50,}…$/);
  expect(await rows(agent, { op: 'grep', pattern: 'ne+dle', regex: true })).toMatchObject([
    { path: 'min', line: 2, value: around },
    { path: 'wide', line: 2, value: around },
  ]);
  expect(
    await rows(agent, { op: 'grep_many', patterns: ['needle', 'thread', 'none'], glob: 'min' }),
  ).toMatchObject([
    { query: 'needle', value: around },
    { query: 'thread', value: expect.stringMatching(/^…x+ thread$/) },
  ]);
});

test('patterns are literal unless asked, and a bad regex says why', async () => {
  const { agent } = await approvedProject({ a: '--files a.c\r\nABC\r\n' });
  const values = async (step) =>
    (await rows(agent, { op: 'grep', ...step })).map((row) => row.value);
  expect(await values({ pattern: 'a.c' })).toEqual(['--files a.c']);
  expect(await values({ pattern: '--files' })).toEqual(['--files a.c']);
  expect(await values({ pattern: '(?<=a)bc$', regex: true })).toEqual(['ABC']);
  expect(await values({ pattern: 'abc', case_sensitive: true })).toEqual([]);
  const bad = await agent.read([{ op: 'grep', pattern: '(', regex: true }]);
  expect(bad).toMatchObject({
    code: 'invalid_arguments',
    error: expect.stringContaining('unclosed group'),
  });
});

test('a glob that is plainly a path names those files', async () => {
  const names = [
    'app/[id]/page.tsx',
    'app/[user-id]/x.ts',
    'cafe\u0301.md',
    'next.js/a',
    'src/a',
    'src/b/c',
  ];
  const { agent, project } = await approvedProject(holding('hit', names));
  for (const [glob, expected] of [
    ['app/[id]/page.tsx', [0]],
    ['**/[id]/*.tsx', [0]],
    ['**/[user-id]/*', [1]],
    ['caf\u00E9*', [2]],
    ['next.js', [3]],
    ['src', [4, 5]],
    ['b', [5]],
    [`${project}/src/*`, [4]],
    [`${project}/src/b/c`, [5]],
    ['src/../next.js/*', [3]],
  ]) {
    const wanted = expected.map((index) => names[index]);
    expect(await paths(agent, { op: 'glob', pattern: glob }), glob).toEqual(wanted);
    expect(
      (await agent.call('grep_files', { pattern: 'hit', glob })).matches.map(({ file }) => file),
      glob,
    ).toEqual(wanted);
  }
  expect(await paths(agent, { op: 'glob', pattern: '*', path: 'src/b' })).toEqual(['src/b/c']);
});

test('both tools skip the same, never a tracked file, and say why nothing was found', async () => {
  const tracked = ['bin/cli.js', 'built/kept.js', 'node_modules/patched.js'];
  const { agent, world, project } = await approvedProject({
    ...holding('one\nhit\nthree\n', [...tracked, 'built/loose.js', 'a.log']),
    'built/kept.bin': 'hit\n\0',
    'dump.sql': `${'-- x\n'.repeat(1_300_000)}hit\n`,
    '.gitignore': 'built\n*.log\n',
  });
  byHand(withGitIdentity(world), `git init -q; git add -f ${tracked.join(' ')} built/kept.bin`);
  const found = async (extra) => {
    const files = (await agent.call('grep_files', { pattern: 'hit', ...extra })).matches.map(
      ({ file }) => file,
    );
    expect(await paths(agent, { op: 'grep', pattern: 'hit', ...extra })).toEqual(files);
    return files;
  };
  expect(await found()).toEqual([...tracked, 'dump.sql'].toSorted());
  expect(await found({ path: 'built' })).toEqual(['built/kept.js', 'built/loose.js']);
  writeFiles(project, { 'bin/.gitignore': '*' });
  expect(await found({ glob: '*.js' })).toEqual(tracked);
  expect(
    await rows(agent, { op: 'grep', pattern: 'hit', path: 'a.log', context_lines: 20 }),
  ).toMatchObject([{ before: ['one'], after: ['three'] }]);
  expect((await agent.read([{ op: 'grep', pattern: 'def \\w+_name' }])).note).toContain(
    'taken literally',
  );
  expect((await agent.call('grep_files', { pattern: 'hit', glob: '*.log' })).note).toMatch(
    /1 file and 1 folder by \.gitignore \(a\.log/,
  );
});

test('a repository in the home folder hides nothing of a project below it', async () => {
  const { world } = await approvedProject();
  writeFiles(world.home, {
    '.git/HEAD': '',
    '.gitignore': '*',
    'app/.gitignore': '*.log',
    'app/src/a': 'hit',
    'app/src/b.log': 'hit',
  });
  await world.approve(`${world.home}/app`);
  const agent = await world.connect({ cwd: `${world.home}/app` });
  for (const folder of [undefined, 'src'])
    expect(await paths(agent, { op: 'grep', pattern: 'hit', path: folder })).toEqual(['src/a']);
});
