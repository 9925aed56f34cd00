import { chmodSync, existsSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { modeOf, readText, sha256, snapshot } from '../../support/files.ts';
import { recordedProject } from '../../support/history.ts';
import { replace, write } from '../../support/steps.ts';

const lines = (...names) => names.map((name) => `${name}\n`).join('');
const numbered = lines(...Array.from({ length: 20 }, (_, index) => `line ${index}.`));

test('one step takes back 15 batches with a `sed -i` among them', async () => {
  const { world, project, edit, sh } = await recordedProject({
    a: numbered,
    b: numbered,
    c: numbered,
  });
  const before = snapshot(project);
  let ref;
  for (let index = 0; index < 15; index += 1) {
    ref = await edit([replace('abc'[index % 3], ` ${index}.`, ` ${index}!`)]);
    if (index === 7) await sh('sed -i s/line/LINE/ a b c');
  }
  expect(readText(project, 'c')).toContain('LINE 14!');
  expect((await world.cli('undo', '--session', ref)).stdout).toContain('Restored c');
  expect(snapshot(project)).toEqual(before);
});

test("a person's line between two of an agent's edits stays when both are undone", async () => {
  const { project, edit, hand, undo } = await recordedProject({ a: lines('one', 'two') });
  const first = await edit([replace('a', 'one', '1')]);
  hand('echo mine >> a');
  const second = await edit([replace('a', 'two', '2')]);
  await undo(second);
  expect(await undo(first)).toMatchObject({ restored: ['a'], merged: ['a'] });
  expect(readText(project, 'a')).toBe(lines('one', 'two', 'mine'));
});

test('undoing a session keeps what a person and another agent did meanwhile', async () => {
  const { world, project, edit, sh, hand, undo } = await recordedProject({ a: numbered });
  const other = await world.connect({ name: 'other' });
  const ref = await edit([replace('a', 'line 1.', 'mine'), write('made', '')]);
  await other.change([replace('a', 'line 2.', 'theirs'), write('kept', '')]);
  hand('sed -i "s/line 10\\./by hand/" a');
  await sh('sed -i "/line 19/d" a; mv made moved');

  await undo(ref, { scope: 'session' });
  expect(readText(project, 'a')).toBe(
    numbered.replace('line 2.', 'theirs').replace('line 10.', 'by hand'),
  );
  expect(Object.keys(snapshot(project))).toEqual(['.git', 'a', 'kept']);
  await expect(undo(ref, { scope: 'session' })).rejects.toThrow('not undone already');
});

test('a mode set since stays, and a file deleted since is no obstacle', async () => {
  const { project, edit, undo } = await recordedProject({ a: 'old' });
  const ref = await edit([replace('a', 'old', 'new'), write('made', 'x')]);
  chmodSync(path.join(project, 'a'), 0o600);
  rmSync(path.join(project, 'made'));
  expect(await undo(ref)).toMatchObject({ restored: ['a'], removed: [] });
  expect([readText(project, 'a'), modeOf(project, 'a')]).toEqual(['old', 0o600]);
});

test('nothing is undone in a project that was moved, or in another that took its name', async () => {
  const { world, project, edit, undo, rewind } = await recordedProject({ a: 'x' });
  const ref = await edit([{ op: 'delete', path: 'a', expected_sha256: sha256('x') }]);
  await world.cli('stop');
  renameSync(project, `${project}-renamed`);
  await expect(undo(ref)).rejects.toThrow('has been moved or deleted');
  await expect(rewind(ref)).rejects.toThrow('has been moved or deleted');
  expect(existsSync(project)).toBe(false);

  world.makeProject('project', { unrelated: '' });
  await expect(undo(ref)).rejects.toThrow('is another folder');
  expect(existsSync(path.join(project, 'a'))).toBe(false);
});

test('a file is not put into a subfolder that has been moved', async () => {
  const { project, sh, hand, undo } = await recordedProject({ 'src/a': 'x', 'src/b': 'y' });
  const ref = await sh('rm src/a');
  hand('mv src lib');
  expect((await undo(ref)).conflicts).toMatchObject([
    { cause: 'its folder src has been moved or deleted' },
  ]);
  expect(existsSync(path.join(project, 'src'))).toBe(false);
});

test('the status follows the files through any chain of undos', async () => {
  const { project, control, edit, undo } = await recordedProject({ a: 'old' });
  const refs = [await edit([replace('a', 'old', 'new')])];
  for (let times = 0; times < 4; times += 1) refs.push((await undo(refs.at(-1))).ref);
  const state = async () => [
    readText(project, 'a'),
    (await control('getEntry', { ref: refs[0] })).status,
  ];
  expect(await state()).toEqual(['new', 'completed']);
  await undo(refs[2]);
  expect(await state()).toEqual(['old', 'undone']);
});

test('`--path` takes back some files, from wherever it is typed', async () => {
  const { world, project, sh, control } = await recordedProject({ 'src/a': 'a', 'src/b': 'b' });
  const ref = await sh('rm -r src');
  expect((await world.cli('undo', ref, '--path', 'nope')).stderr).toContain('nope is not among');
  await world.cli('undo', ref, '--path', './src/a');
  expect(Object.keys(snapshot(project))).toEqual(['.git', 'src', 'src/a']);
  expect((await control('getEntry', { ref })).canUndo).toBe(true);
});

test('`rewind` shows the files, and changes nothing without a yes', async () => {
  const { world, project, sh, hand } = await recordedProject({ a: 'old' });
  const ref = await sh('echo new > a');
  hand('echo later > a; touch b');
  const asked = await world.cli('rewind', ref);
  expect(asked).toMatchObject({ exitCode: 1, stdout: 'Remove b\nRestore a' });
  expect(readText(project, 'a')).toBe('later\n');

  const done = JSON.parse((await world.cli('rewind', ref, '--yes', '--json')).stdout);
  expect(readText(project, 'a')).toBe('old');
  await world.cli('undo', done.ref);
  expect([readText(project, 'a'), readText(project, 'b')]).toEqual(['later\n', '']);
  expect((await world.cli('rewind', 'nope', '--yes')).stderr).toContain('no entry "nope"');
});

test("an agent undoes its own command, but not another project's", async () => {
  const { world, project, agent, sh } = await recordedProject({ a: 'old' });
  const ref = await sh('rm a');
  const elsewhere = world.makeProject('elsewhere');
  await world.approve(elsewhere);
  const stranger = await world.connect({ cwd: elsewhere });
  expect((await stranger.change([{ op: 'undo', ref }])).code).toBe('not_found');
  expect((await agent.change([{ op: 'undo', ref }])).status).toBe('completed');
  expect(readText(project, 'a')).toBe('old');
});

test('a deleted repository comes back with its unpushed branch and its stash', async () => {
  const { sh, edit, hand, undo, rewind } = await recordedProject(
    { a: 'one' },
    'git init -qb main; git add a; git commit -qm one',
  );
  await sh(
    'git switch -qc work; echo two > a; git commit -qam two; git gc -q; echo three > a; git stash -q',
  );
  const state = 'git fsck --strict; git for-each-ref; git status --short; git stash show -p';
  const before = hand(state);
  await undo(await sh('rm -rf .git'));
  expect(hand(state)).toBe(before);
  const earlier = await edit([write('b', '')]);
  hand('rm -rf .git');
  await rewind(earlier);
  expect(hand(state)).toBe(before);
});

test('an undo leaves HEAD where it is, and says so beforehand', async () => {
  const { project, control, sh, hand, undo } = await recordedProject(
    { a: 'one' },
    'git init -qb main; git add a; git commit -qm one',
  );
  const ref = await sh('git switch -qc work; echo two > a; git commit -qam two');
  expect((await control('getEntry', { ref })).notes).toEqual([
    expect.stringMatching(/^HEAD moved from main at \w+ to work at/),
  ]);
  expect((await undo(ref, { isPreview: true })).notes).toEqual([
    expect.stringContaining('HEAD moved'),
  ]);
  await undo(ref);
  expect([readText(project, 'a'), hand('git status -sb')]).toEqual(['one', '## work\n M a']);
});

test('`deckhand diff` gives patches that git applies, and keeps secrets out of them', async () => {
  const files = {
    'a b.txt': 'one\r\ntwo',
    'é.bin': Buffer.from([0, 255, 1]),
    gone: 'x\n',
    tool: '',
    '.env': 'A=1\n',
  };
  const { world, project, sh, edit, hand } = await recordedProject(
    files,
    'git init -q; cp -a . ../twin',
  );
  const first = await sh(
    String.raw`printf 'one\r\n\xe9' > 'a b.txt'; printf '\0\1' >> é.bin; rm gone; chmod +x tool; ln -s tool link; echo B=2 >> .env`,
  );
  await edit([write('new/"quoted"', 'text\n'), write('empty', '')]);

  const deckhand = world.command.join(' ');
  for (const flag of ['--session', '--since']) {
    hand(
      `cp -a ../twin ../applied; ${deckhand} diff ${flag} ${first} > ../patch; cd ../applied; git apply ../patch`,
    );
    const applied = path.join(world.folder, 'applied');
    expect(hand('diff -rq --no-dereference -x .git . ../applied || true')).toBe(
      'Files ./.env and ../applied/.env differ',
    );
    expect(modeOf(applied, 'tool')).toBe(modeOf(project, 'tool'));
    rmSync(applied, { recursive: true });
  }
  const { stdout, stderr } = await world.cli('diff', first);
  expect(stdout).not.toMatch(/B=2|quoted/);
  expect(stderr).toContain('Left out: .env');
});

test('a diff says when only line endings changed', async () => {
  const { control, sh } = await recordedProject({ a: 'one\ntwo\n' });
  const ref = await sh(String.raw`sed -i 's/$/\r/' a`);
  const [{ range }] = (await control('listChanges', { ref, scope: 'entry' })).changes;
  expect(await control('getFileDiff', { path: 'a', range })).toContain(
    'Only the line endings changed, from LF to CRLF.',
  );
});
