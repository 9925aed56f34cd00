import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readText, snapshot } from '../../support/files.ts';
import { recordedProject } from '../../support/history.ts';
import { reconnected } from '../../support/processes.ts';
import { read, write } from '../../support/steps.ts';

const waitFor = (name) => `until [ -e ../${name} ]; do sleep 0.02; done`;

test('a result names what its command changed, source first, and else gains nothing', async () => {
  const { run } = await recordedProject({ '.gitignore': '*.log\n', a: 'x' });
  expect(Object.keys(await run('cat a; touch a'))).not.toContain('details_ref');
  const result = await run('touch 0.log; mkdir d; for i in $(seq 10 34); do touch d/$i; done');
  expect(result).toMatchObject({ changed_total: 26, details_ref: expect.any(String) });
  expect(result.changed).toEqual(Array.from({ length: 20 }, (_, index) => `d/${10 + index}`));
  expect(result).not.toHaveProperty('not_saved');
});

test('a change that keeps the size and the time is seen', async () => {
  const { run } = await recordedProject({ a: 'old' });
  expect((await run('touch -r a ../time; printf new > a; touch -r ../time a')).changed).toEqual([
    'a',
  ]);
});

test('what cannot be brought back is named, and what was never saved is never removed', async () => {
  const files = {
    '.gitignore': 'dist/\ndev.db\n',
    'dist/app.js': '',
    'node_modules/x/index.js': '',
    'dev.db': 'rows',
  };
  const { project, run, sh, hand, undo, rewind } = await recordedProject(
    files,
    'truncate -s 17M big; echo mine > ../moved-in',
  );
  const lost = await run('rm -r dist node_modules big dev.db');
  expect(lost.not_saved.toSorted()).toEqual(['big', 'dist/', 'node_modules/']);
  const result = await undo(lost.details_ref);
  expect(result.notRestored.map((each) => each.path).toSorted()).toEqual([
    'big',
    'dist',
    'node_modules',
  ]);
  expect(readText(project, 'dev.db')).toBe('rows');

  hand('mkdir dist; echo built > dist/app.js; truncate -s 17M big');
  const ref = await sh(': > .gitignore; truncate -s 1 big; mv ../moved-in .');
  await rewind(ref);
  expect(
    ['dist/app.js', 'big', 'moved-in'].filter((name) => !existsSync(path.join(project, name))),
  ).toEqual([]);
  expect(readText(project, '.gitignore')).toBe(files['.gitignore']);
});

test('an outside change is an entry of its own, with the jobs that ran meanwhile', async () => {
  const { project, agent, control, edit, hand, entries, undo } = await recordedProject({
    a: 'old',
  });
  await agent.call('job_start', { command: waitFor('go'), name: 'dev' });
  hand('echo new > a');
  await edit([write('b', '')]);
  const [, outside] = await entries();
  expect(outside).toMatchObject({ kind: 'outside', paths: ['a'], session: null });
  expect((await control('getEntry', { ref: outside.ref })).notes).toEqual([
    expect.stringContaining('dev'),
  ]);
  await undo(outside.ref);
  expect(readText(project, 'a')).toBe('old');
});

test('what changed while no host ran is recorded by the next one', async () => {
  const { world, project, agent, hand, entries, undo } = await recordedProject({ a: 'old' });
  await agent.close();
  await world.cli('stop');
  hand('rm a');
  await world.connect();
  await expect.poll(() => entries({ kind: 'outside' })).toMatchObject([{ paths: ['a'] }]);
  await undo((await entries())[0].ref);
  expect(readText(project, 'a')).toBe('old');
});

test("overlapping commands say so, and a batch meanwhile is not the command's", async () => {
  const { world, run, control, edit, hand, entries } = await recordedProject();
  const slow = run(`${waitFor('go')}; touch slow`);
  await expect.poll(() => entries({ status: 'running' })).toHaveLength(1);
  await edit([write('by-batch', '')]);
  const other = await world.connect({ name: 'other' });
  expect((await other.call('shell_run', { command: 'touch quick' })).changed).toEqual(['quick']);
  hand('touch ../go');
  const { changed, details_ref: ref } = await slow;
  expect(changed).toEqual(['slow']);
  expect((await control('getEntry', { ref })).notes).toEqual([
    expect.stringContaining('may be the work of another'),
  ]);
});

test('a command is running, with its output, and interrupted once its host is killed', async () => {
  const { world, project, agent, run, control, entries, undo } = await recordedProject({ a: 'x' });
  const running = run(`rm a; echo so far; ${waitFor('never')}`);
  await expect.poll(() => entries({ status: 'running' })).toHaveLength(1);
  const [{ ref }] = await entries();
  await expect.poll(async () => (await control('getEntry', { ref })).output).toContain('so far');
  await world.killHost();
  await running;
  await reconnected(agent);
  await expect
    .poll(() => control('getEntry', { ref }))
    .toMatchObject({ status: 'interrupted', paths: ['a'] });
  await undo(ref);
  expect(readText(project, 'a')).toBe('x');
});

test('failures have their cause and the end of their output, and a filter', async () => {
  const { run, control, entries } = await recordedProject();
  await run('seq 50000; echo broken >&2; exit 3');
  await run('sleep 30', { timeout_ms: 100 });
  const failures = await entries({ onlyFailures: true });
  expect(failures).toMatchObject([{ status: 'timed_out' }, { status: 'failed', exitCode: 3 }]);
  expect((await control('getEntry', { ref: failures[1].ref })).output).toMatch(/50000\s+broken/);
});

test('a root that is switched off is not recorded, and a rewind says what it cannot know', async () => {
  const { world, project, run, edit, rewind } = await recordedProject();
  expect((await world.cli('roots', 'record', project, 'off')).exitCode).toBe(0);
  const ref = await edit([write('a', '')]);
  expect(await run('touch b')).not.toHaveProperty('changed');
  await world.cli('roots', 'record', project, 'on');
  expect((await run('touch c')).changed).toEqual(['c']);
  expect((await rewind(ref)).notes).toEqual([expect.stringContaining('not being recorded')]);
  expect(Object.keys(snapshot(project))).toEqual(['.git', 'b']);
});

test('a root past the limits says so with each command, and batches stay undoable', async () => {
  const { project, run, control, edit, undo } = await recordedProject(
    {},
    'truncate -s 15M $(seq 300)',
  );
  expect((await run('touch a')).not_saved).toEqual([expect.stringMatching(/not recorded.*4 GiB/)]);
  expect((await control('listRecordings'))[project]).toMatchObject({ state: 'failed' });
  expect((await undo(await edit([write('b', '')]))).removed).toEqual(['b']);
});

test("an agent sees no secret through a command's undo", async () => {
  const { world, project, sh } = await recordedProject({ '.env': 'TOKEN=hunter2\n' });
  const ref = await sh('rm .env');
  await world.approve(project, 'write');
  const agent = await world.connect();
  const replies = [
    await agent.read([{ op: 'undo', ref }], { dry_run: true }),
    await agent.change([{ op: 'undo', ref }, read('.env')]),
    await agent.change([{ op: 'undo', ref }]),
  ];
  expect(JSON.stringify(replies)).not.toContain('hunter2');
  expect(readText(project, '.env')).toBe('TOKEN=hunter2\n');
});
