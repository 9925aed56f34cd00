import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { inDatabase } from '../support/database.ts';
import { undo } from '../support/steps.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { directConnection } from './rig/direct-connection.ts';
import { hasOpenBatch } from './rig/half-batch.ts';
import { startHost } from './rig/probed-host.ts';
import { dice, report, sized, tally } from './rig/run.ts';
import { firstFiles, randomBatch, readTree } from './rig/tree-model.ts';

const kills = sized(15, 500);
const unanswered = 'committed but not answered, and deduplicated when resent';
const phases = [unanswered, 'inside a batch', 'inside an undo', 'inside recovery'];

test('kills leave no half batch, lost change, repeated change or temp file', async () => {
  const world = createWorld();
  writeFiles(world.project, firstFiles);
  await world.approve(world.project);
  const [work, fate] = [dice('work'), dice('kills')];
  const { counts, count } = tally();
  let tree = readTree(world.project);
  let calls = 0;
  // The call that has had no answer, and the last one that had.
  let open;
  let answered;

  function nextCall() {
    const key = `call-${(calls += 1)}`;
    const isUndo = answered && work.below(5) < 2;
    const { steps, after } = isUndo
      ? { steps: [undo(answered.receipt)], after: answered.before }
      : randomBatch(tree, key, work);
    return { request: { steps, idempotency_key: key }, before: tree, after, isUndo };
  }

  /** Checks what recovery left, and then works until the host is dead or `isLast` has settled up. */
  async function serve(line, isLast) {
    const found = readTree(world.project);
    let isApplied = open !== undefined && isDeepStrictEqual(found, open.after);
    expect(found).toEqual(isApplied ? open.after : tree);
    const replay = answered && !open?.isUndo && (await line.batch(answered.request));
    expect(!replay || replay.deduplicated, 'an acknowledged call ran again').toBe(true);
    for (;;) {
      open ??= nextCall();
      const receipt = await line.batch(open.request);
      if (!receipt) return;
      expect(receipt, receipt.error).toMatchObject({
        status: 'completed',
        deduplicated: isApplied,
      });
      expect(readTree(world.project)).toEqual(open.after);
      count(isApplied ? unanswered : 'calls acknowledged');
      [answered, tree, open, isApplied] = [{ ...open, receipt }, open.after, undefined, false];
      if (isLast) return;
    }
  }

  let killed = 0;
  for (; killed < kills || phases.some((phase) => !counts[phase]); killed += 1) {
    const needsRecovery = hasOpenBatch(world);
    const left = readTree(world.project);
    // A counted disk call is an exact point. A timer also lands inside SQLite and system calls.
    const isTimed = fate.below(4) === 0;
    const killAt = 20 + fate.below(needsRecovery && fate.below(2) === 0 ? 70 : 500);
    const env = isTimed ? {} : { KILL_AT_DISK_CALL: String(killAt) };
    if (fate.below(8) === 0) env.KILL_BEFORE_RECEIPT = '1';
    const host = await startHost(world, { env });
    if (isTimed) setTimeout(() => void host.kill(), fate.below(120));
    const line = host.isServing && (await directConnection(world));
    if (line) await serve(line, false);
    expect((await host.ended)[1], host.log()).toBe('SIGKILL');

    const now = readTree(world.project);
    const isHalf = ![tree, open?.after].some((each) => isDeepStrictEqual(now, each));
    if (isHalf) count('left half a batch or temp files for recovery');
    if (!hasOpenBatch(world)) count('elsewhere');
    else if (host.isServing) count(open.isUndo ? 'inside an undo' : 'inside a batch');
    else count(isDeepStrictEqual(now, left) ? 'before recovery changed a file' : 'inside recovery');
  }

  await startHost(world);
  await serve(await directConnection(world), true);
  await world.cli('stop');
  const applied = "SELECT count(*) FROM entries WHERE kind = 'batch' AND status = 'completed'";
  expect(inDatabase(world, (sqlite) => sqlite.prepare(applied).pluck().get())).toBe(calls);
  report('SIGKILL', { kills: killed, ...counts });
});
