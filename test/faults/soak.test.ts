import { renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readText } from '../support/files.ts';
import { read, replace, undo, write } from '../support/steps.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { startHost } from './rig/probed-host.ts';
import { dice, inMebibytes, range, report, sized, tally } from './rig/run.ts';

const [clients, calls] = sized([8, 600], [32, 10_000]);
const append = (file, mark) => replace(file, 'END', `${mark}\nEND`);

/** Each is a few calls by one client. What is acknowledged goes into `owed`. */
function mixedWork(project, owed, count) {
  const at = (name) => path.join(project, name);
  const ok = (result) => (expect(result.isError, result.error).toBe(false), result);
  return {
    async appendToTwins(call, mark) {
      ok(
        await call('ops_batch', {
          steps: [append('left', mark), append('right', mark)],
          idempotency_key: mark,
        }),
      );
      owed.twins.push(mark);
    },
    async appendBesideTheEditor(call, mark) {
      const steps = ['left', 'right', 'with-editor'].map((file) => append(file, mark));
      const { isError, code } = await call('ops_batch', { steps, idempotency_key: mark });
      if (!isError) return void owed.twins.push(mark);
      expect(code).toBe('changed_meanwhile');
      count('batches that gave way to the editor');
    },
    async increment(call) {
      const [{ value, sha256 }] = ok(await call('ops_batch', { steps: [read('counter')] })).preview;
      const steps = [write('counter', String(Number(value) + 1), { expected_sha256: sha256 })];
      const { isError, code } = await call('ops_batch', {
        steps,
        idempotency_key: crypto.randomUUID(),
      });
      if (!isError) return void (owed.counter += 1);
      expect(code).toBe('hash_mismatch');
    },
    async compareTwins(call) {
      const steps = [{ op: 'assert_equal', path: 'left', other: 'right' }, read('left')];
      const { status, details_ref } = await call('ops_batch', { steps });
      expect(status).toBe('completed');
      expect((await call('ops_result', { details_ref })).total).toBe(2);
    },
    async appendByShellTools(call, mark) {
      ok(await call('write_file', { path: at('log'), content: `${mark}-w\n`, append: true }));
      ok(await call('edit_file', { path: at('log'), old_text: 'END', new_text: `${mark}-e\nEND` }));
      owed.log.push(`${mark}-w`, `${mark}-e`);
    },
    async makeAndUndo(call, mark) {
      const made = ok(
        await call('ops_batch', { steps: [write(`made/${mark}`, mark)], idempotency_key: mark }),
      );
      ok(await call('ops_batch', { steps: [undo(made)], idempotency_key: `${mark}-undo` }));
    },
    async search(call) {
      const steps = [{ op: 'grep', pattern: 'END', glob: '{left,right}' }];
      expect((await call('ops_batch', { steps })).details_total).toBe(2);
      ok(await call('grep_files', { pattern: 'E.D', path: project }));
    },
    async runUnderALock(call, mark) {
      const { token } = ok(await call('lock_acquire', { name: 'turn', wait_ms: 600_000 }));
      expect((await call('shell_run', { command: `echo ${mark}` })).stdout.text).toBe(`${mark}\n`);
      ok(await call('lock_release', { name: 'turn', token }));
    },
    async runAJob(call, mark, { below }) {
      if (below(10) > 0) return void ok(await call('job_list', {}));
      const { job_id } = ok(
        await call('job_start', { command: `echo ${mark}`, pty: below(2) === 0 }),
      );
      expect((await call('job_wait', { job_id })).output_tail).toContain(mark);
    },
  };
}

test('many clients and an editor lose no update, and the host keeps nothing of them', async () => {
  const world = createWorld();
  const { project } = world;
  writeFiles(project, {
    left: 'END',
    right: 'END',
    log: 'END\n',
    'with-editor': 'END',
    counter: '0',
  });
  await world.approve(project, 'full');
  const host = await startHost(world);
  const owed = { twins: [], log: [], counter: 0 };
  const { counts, count } = tally();
  const work = Object.values(mixedWork(project, owed, count));
  const editor = setInterval(() => {
    count('saves by the editor');
    writeFileSync(path.join(world.folder, 'saved'), `${performance.now()}\nEND`);
    renameSync(path.join(world.folder, 'saved'), path.join(project, 'with-editor'));
  }, 15);
  onTestFinished(() => clearInterval(editor));

  async function crowd(name, size, wanted) {
    let made = 0;
    const isDone = () => made >= wanted;
    const serve = async (agent, index) => {
      const random = dice(`${name} ${index}`);
      const call = (tool, args) => ((made += 1), agent.call(tool, args, { timeout: 600_000 }));
      for (let turn = 0; !isDone(); turn += 1)
        await random.pick(work)(call, `${name}-${index}-${turn}`, random);
      await agent.close();
    };
    await Promise.all((await Promise.all(range(size).map(() => world.connect()))).map(serve));
    await expect.poll(async () => (await world.status()).connections).toEqual([]);
    await expect.poll(host.processes).toBe(0);
    return made;
  }

  // The starting level is taken once the host has loaded and compiled what it loads lazily.
  await crowd('warm', 4, sized(200, 1000));
  const before = { ...(await host.memory()), handles: host.handles() };
  const made = await crowd('run', clients, calls);
  await expect.poll(host.handles).toBeLessThanOrEqual(before.handles);
  const after = await host.memory();
  expect(inMebibytes(after.live - before.live)).toBeLessThan(4);
  // The system's allocator keeps some of what was freed.
  expect(inMebibytes(after.rss - before.rss)).toBeLessThan(32);

  const marksIn = (file) =>
    readText(project, file)
      .split('\n')
      .filter((line) => line && line !== 'END');
  expect(marksIn('left').toSorted()).toEqual(owed.twins.toSorted());
  expect(marksIn('right')).toEqual(marksIn('left'));
  expect(marksIn('log').toSorted()).toEqual(owed.log.toSorted());
  expect(readText(project, 'counter')).toBe(String(owed.counter));
  const change = (from, to) => `${from} → ${to}`;
  report('Soak', {
    clients,
    calls: made,
    'acknowledged updates, all found once': owed.twins.length + owed.log.length + owed.counter,
    ...counts,
    'live memory, MiB': change(inMebibytes(before.live), inMebibytes(after.live)),
    'resident memory, MiB': change(inMebibytes(before.rss), inMebibytes(after.rss)),
    'file handles': change(before.handles, host.handles()),
    'child processes': change(0, host.processes()),
  });
});
