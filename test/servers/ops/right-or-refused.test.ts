import { existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { readText, snapshot } from '../../support/files.ts';
import { read, replace, undo, write } from '../../support/steps.ts';
import { approvedProject, writeFiles } from '../../support/world.ts';

const shiftJis = Buffer.from('\x95\x5C dir=a\\b\n', 'latin1');

test('a file in a double-byte encoding is not damaged by an edit, a write or an append', async () => {
  const { agent, project } = await approvedProject({ old: shiftJis });
  await agent.read([read('old')]);
  for (const result of [
    await agent.change([replace('old', '\\', '/', { replace_all: true })]),
    await agent.change([replace(undefined, 'd.r', 'x', { glob: '*', regex: true })]),
    await agent.change([write('old', '表')]),
    await agent.call('write_file', { path: 'old', content: '表', append: true }),
  ])
    expect(result.code).toBe('encoding');
  await agent.change([
    replace('old', '\\', '/', { encoding: 'shift_jis' }),
    replace('old', 'dir', 'to'),
  ]);
  expect(readFileSync(path.join(project, 'old'), 'latin1')).toBe('\x95\x5C to=a/b\n');
});

test('a CRLF file keeps its endings, until they are changed on purpose', async () => {
  const { agent, project } = await approvedProject({ a: 'x\r\n' });
  await agent.call('write_file', { path: 'a', content: 'a\nb\n' });
  await agent.call('write_file', { path: 'a', content: 'c\n', append: true });
  await agent.change([replace('a', '^(b)\\s+(c)$', '$2\n$1', { regex: true })]);
  expect(readText(project, 'a')).toBe('a\r\nc\r\nb\r\n');
  await agent.change([write('a', 'a\r\nb\n', { line_endings: 'lf' })]);
  expect(readText(project, 'a')).toBe('a\nb\n');
});

test('a file that was read needs no hash, and is not overwritten once another has changed it', async () => {
  const { agent, world, project } = await approvedProject({ a: 'one\n', b: '', c: '' });
  const other = await world.connect();
  await agent.readFiles(['a', 'b']);
  await other.call('write_file', { path: 'a', content: 'theirs\n', append: true });
  await agent.call('edit_file', { path: 'a', old_text: 'one', new_text: 'two' });
  for (const result of [
    await agent.call('write_file', { path: 'a', content: '' }),
    await agent.change([read('a'), write('a', '')]),
    await agent.change([{ op: 'delete', path: 'a' }]),
    await agent.change([{ op: 'copy', path: 'b', to: 'a' }]),
  ])
    expect(result.error).toContain('changed since this connection read it');
  expect(readText(project, 'a')).toBe('two\ntheirs\n');
  expect((await agent.change([write('c', 'x')])).code).toBe('exists');
  await agent.read([read('a')]);
  await agent.change([write('a', 'first')]);
  expect((await agent.change([write('a', 'second'), { op: 'delete', path: 'b' }])).done).toBe(2);
});

test.runIf(process.platform === 'linux')(
  'no edit, copy, move or undo drops an ACL or an attribute',
  async () => {
    const { agent, project } = await approvedProject({ 'd/a': { content: 'one', mode: 0o600 } });
    const python = (code, name) =>
      execaSync('python3', [
        '-c',
        `import os,struct,sys\np=sys.argv[1]\n${code}`,
        path.join(project, name),
      ]).stdout;
    const entries = '[(1,6,-1),(2,6,1234),(4,0,-1),(16,6,-1),(32,0,-1)]';
    python(
      `os.setxattr(p,'user.a',b'1'); os.setxattr(p,'system.posix_acl_access',struct.pack('I',2)+b''.join(struct.pack('HHi',*e) for e in ${entries}))`,
      'd/a',
    );
    const attributes = (name) =>
      python(
        'print(os.stat(p).st_mode, [os.getxattr(p,n) for n in sorted(os.listxattr(p))])',
        name,
      );
    const before = attributes('d/a');
    const receipt = await agent.change([
      replace('d/a', 'one', 'two'),
      { op: 'move', path: 'd', to: 'e' },
      { op: 'copy', path: 'e/a', to: 'b' },
    ]);
    expect([attributes('e/a'), attributes('b')]).toEqual([before, before]);
    await agent.change([undo(receipt)]);
    expect(attributes('d/a')).toBe(before);
  },
);

test('a path may be absolute, have ".." or a symlink, or be composed otherwise, and stays in reach', async () => {
  const { agent, project, world } = await approvedProject({
    'src/deep/a': 'a',
    'src/b': 'b',
    'cafe\u0301.txt': 'c',
  });
  const lib = world.makeProject('lib', { d: 'd' });
  await world.approve(lib, 'read', '--for', project);
  writeFiles(world.folder, { outside: 'hunter2' });
  symlinkSync('src/deep', path.join(project, 'link'));
  symlinkSync('../outside', path.join(project, 'out'));
  const names = [`${project}/src/b`, 'link/a', 'link/../b', 'caf\u00E9.txt', '../lib/d'];
  const { preview } = await agent.read(names.map((name) => read(name)));
  expect(preview.map((row) => row.value)).toEqual(['b', 'a', 'b', 'c', 'd']);
  for (const step of [
    read('out'),
    read('../outside'),
    write('~/notes.txt', ''),
    write('../lib/new', ''),
  ])
    expect((await agent.change([step])).isError, step.path).toBe(true);
  expect((await agent.call('write_file', { path: '~/notes.txt', content: '' })).isError).toBe(true);
  await agent.change([
    { op: 'delete', path: 'link' },
    { op: 'move', path: 'out', to: 'moved' },
  ]);
  expect(
    ['~', 'link', 'src/deep/a', '../outside', 'moved'].map((each) =>
      existsSync(path.join(project, each)),
    ),
  ).toEqual([false, false, true, true, true]);
});

test('a miss shows the first line that differs, and an error is stated once', async () => {
  const { agent } = await approvedProject({ a: 'if (a) {\n  no();\n}\nif (a) {\n\tgo();\n}\n' });
  const receipt = await agent.change([replace('a', '}\nif (a) {\n  go();', '')]);
  expect(receipt.error).toContain(
    'line 5, where the file has "\\tgo();" and the pattern has "  go();"',
  );
  expect(JSON.stringify(receipt).split('first differs')).toHaveLength(2);
});

test('folders are moved, copied and deleted whole, and that is undone', async () => {
  const { agent, project } = await approvedProject({
    'a/b/run': { content: 'x', mode: 0o755 },
    'a/c': 'c',
    'old/d/e': '',
    'keep/.env': 'x',
    f: '',
  });
  symlinkSync('c', path.join(project, 'a/link'));
  const before = snapshot(project);
  const { ino } = statSync(path.join(project, 'a/c'));
  for (const [step, code] of [
    [{ op: 'delete', path: 'old' }, 'not_empty'],
    [{ op: 'delete', path: 'keep', recursive: true }, 'protected'],
    [{ op: 'copy', path: 'keep', to: 'x' }, 'protected'],
    [{ op: 'delete', path: '.git', recursive: true }, 'protected'],
    [{ op: 'delete', path: '.', recursive: true }, 'invalid_path'],
    [{ op: 'move', path: 'a', to: 'a/b/x' }, 'invalid_arguments'],
    [{ op: 'move', path: 'a', to: 'old' }, 'exists'],
    [{ op: 'move', path: 'a', to: '.vscode' }, 'protected'],
  ])
    expect((await agent.change([write('new', ''), step])).code, JSON.stringify(step)).toBe(code);
  expect(snapshot(project)).toEqual(before);

  const receipt = await agent.change([
    { op: 'move', path: 'a', to: 'src/moved' },
    { op: 'copy', path: 'src/moved', to: 'copy' },
    { op: 'move', path: 'f', to: 'copy' },
    { op: 'delete', path: 'old', recursive: true },
    replace('src/moved/b/run', 'x', 'y'),
  ]);
  const after = snapshot(project);
  expect([after['copy/b/run'], after['copy/link'], after['copy/f'], after.a, after.old]).toEqual([
    before['a/b/run'],
    before['a/link'],
    before.f,
    undefined,
    undefined,
  ]);
  expect(statSync(path.join(project, 'src/moved/c'))).toMatchObject({ ino, nlink: 1 });
  await agent.change([undo(receipt)]);
  expect(snapshot(project)).toEqual(before);
});

test('one step renames across the project, and says what it left', async () => {
  const files = {
    'a.ts': 'getUser(1); getUsers()',
    'b/c.ts': 'é getUser(2)',
    'd.bin': '\0getUser',
    '.vscode/x': 'getUser',
    'node_modules/x': 'getUser',
  };
  const { agent, project } = await approvedProject(files);
  const renamed = await agent.change([
    replace(undefined, 'getUser', 'load', { glob: '**', whole_word: true }),
  ]);
  expect(renamed).toMatchObject({
    preview: [{ files: 2, replacements: 2 }],
    skipped: [expect.stringContaining('.vscode/x')],
  });
  await agent.change([
    replace(undefined, 'load\\((\\d)\\)', 'load({ id: $1 }) $$', { glob: '*.ts', regex: true }),
  ]);
  expect(Object.keys(files).map((name) => readText(project, name))).toEqual([
    'load({ id: 1 }) $; getUsers()',
    'é load({ id: 2 }) $',
    '\0getUser',
    'getUser',
    'getUser',
  ]);
  expect(
    (await agent.change([replace(undefined, 'load', '', { glob: '*.ts', count: 3 })])).code,
  ).toBe('count_mismatch');
  expect(
    (await agent.change([replace(undefined, 'load', '', { glob: 'b/*.py' })])).error,
  ).toContain('No file matches');
});

test('a regex that backtracks, and a slow hash beside a glob, hold up no other client', async () => {
  const { agent, world, project } = await approvedProject({
    'slow/a': `${'a'.repeat(60)}!`,
    huge: '',
  });
  execaSync('truncate', ['-s', '200G', path.join(project, 'huge')]);
  const other = await world.connect();
  const cancel = new AbortController();
  const steps = [{ op: 'glob' }, { op: 'sha256', path: 'huge' }, { op: 'glob' }];
  const hashing = agent
    .call('ops_batch', { steps }, { signal: cancel.signal })
    .catch(() => 'cancelled');
  await agent.read([read('slow/a')]);
  expect((await other.change([write('b', '')])).status).toBe('completed');
  cancel.abort();
  expect(await hashing).toBe('cancelled');
  const stalling = agent.change([replace('slow/a', '(a+)+$', '', { regex: true })]);
  expect(await Promise.race([stalling, other.readFiles(['b'])])).toContain('empty');
  expect((await stalling).error).toContain('backtracks');
});

test('keys belong to their root, and a resent one says what has changed since', async () => {
  const { agent, world, project } = await approvedProject();
  const second = world.makeProject('second');
  await world.approve(second);
  const send = (client, content) =>
    client.change([write('a', content)], { idempotency_key: 'fix-1' });
  await send(agent, 'one');
  expect(await send(await world.connect({ cwd: second }), 'two')).toMatchObject({
    deduplicated: false,
    done: 1,
  });
  writeFiles(project, { a: 'reverted' });
  expect(await send(agent, 'one')).toMatchObject({ deduplicated: true, changed_since: ['a'] });
});

test('every step gets its share of the receipt, and max_bytes is the only limit on a read', async () => {
  const many = Object.fromEntries(
    Array.from({ length: 400 }, (_, index) => [`many/${'n'.repeat(99)}${index}`, '']),
  );
  const { agent } = await approvedProject({ ...many, a: 'a', b: 'b\n'.repeat(20_000), c: 'c' });
  const { preview } = await agent.read([{ op: 'glob' }, read('a'), read('b'), read('c')], {
    max_bytes: 20_000,
  });
  expect(preview.slice(-3)).toMatchObject([
    { value: 'a' },
    { truncated_fields: ['value'] },
    { value: 'c' },
  ]);
  expect(preview.length).toBeGreaterThan(50);
  expect((await agent.read(Array.from({ length: 20 }, () => read('a')))).preview).toHaveLength(20);
  expect((await agent.read([read('b')], { max_bytes: 100_000 })).preview[0].value).toHaveLength(
    40_000,
  );
});
