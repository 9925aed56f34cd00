import { hash, randomUUID } from 'node:crypto';
import path from 'node:path';
import { waitAtMost } from '../../../platform/async.ts';
import { Failure } from '../../../platform/errors.ts';
import type { PathGuard } from '../../access/path-guard.ts';
import { PathLocks } from '../../disk/path-locks.ts';
import type { BatchStore, StoredBatch } from './batch-store.ts';
import type { Batch, BatchOutcome, Step } from './batch.ts';
import type { Committer } from './committer.ts';
import { Draft } from './draft.ts';
import { addDiffs } from './dry-run.ts';
import type { RowStore } from './row-store.ts';
import { preflightRows, simulate } from './simulate.ts';
import { rootUnavailable } from './unavailable-root.ts';
import type { WriteBehind } from './write-behind.ts';

const duplicateWaitMs = 5000;

export interface BatchRequest {
  tool: string;
  guard: PathGuard;
  steps: Step[];
  /** What the caller sent. Under one key it must be the same each time. */
  source: unknown;
  key?: string | undefined;
  isDryRun?: boolean;
  signal: AbortSignal;
}

interface RunnerDependencies {
  batches: BatchStore;
  rows: RowStore;
  committer: Committer;
  writeBehind: WriteBehind;
  onCommitted: () => void;
}

/**
 * Runs batches, each key once and one writer at a time for each file. Every tool writes through
 * here.
 */
export class BatchRunner {
  readonly #deps: RunnerDependencies;
  readonly #locks = new PathLocks();
  readonly #running = new Map<string, { batch: Batch; ended: Promise<true> }>();

  constructor(deps: RunnerDependencies) {
    this.#deps = deps;
  }

  async run(request: BatchRequest): Promise<BatchOutcome> {
    const batch = newBatch(request);
    const { key } = batch;
    if (key === undefined) return this.#execute(batch, request);

    for (let duplicate; (duplicate = this.#running.get(key));) {
      assertSameRequest(duplicate.batch, batch, request.guard);
      const hasEnded = await waitAtMost(duplicate.ended, duplicateWaitMs, request.signal);
      if (!hasEnded) return { batch: duplicate.batch, rows: [], replay: 'in_progress' };
    }
    const ended = Promise.withResolvers<true>();
    this.#running.set(key, { batch, ended: ended.promise });
    try {
      return await this.#runKeyed(batch, key, request);
    } finally {
      this.#running.delete(key);
      ended.resolve(true);
    }
  }

  /** A keyed batch that has been given its reference and has not ended. */
  findRunning(ref: string): Batch | undefined {
    return this.#running.values().find(({ batch }) => batch.ref === ref)?.batch;
  }

  async #runKeyed(batch: Batch, key: string, request: BatchRequest): Promise<BatchOutcome> {
    const { batches, committer, writeBehind } = this.#deps;
    await committer.recoverAvailable();
    const earlier = batches.byKey(key);
    // A rolled-back batch frees its key, so record any pending rollback first.
    if (earlier?.status === 'applying') await committer.recordPendingRollbacks();
    const holder = earlier?.status === 'applying' ? batches.byKey(key) : earlier;
    if (holder) {
      assertSameRequest(holder, batch, request.guard);
      if (holder.status === 'applying') throw rootUnavailable(holder);
      return this.#replay(holder);
    }
    const outcome = await this.#execute(batch, request);
    if (!batch.isChanging) await writeBehind.flush();
    return outcome;
  }

  #replay(batch: StoredBatch): BatchOutcome {
    const { batches, rows } = this.#deps;
    batches.countReplay(batch);
    if (batches.isUndone(batch)) return { batch, rows: [], replay: 'undone' };
    if (!batch.hasRows) return { batch, rows: [], replay: 'released' };
    return { batch, rows: [...rows.read(batch.id, {}, 0, batch.facts.rowCount)], replay: 'same' };
  }

  #execute(batch: Batch, request: BatchRequest): Promise<BatchOutcome> {
    const { guard, steps, signal, isDryRun } = request;
    const startedAt = performance.now();
    const paths = steps.flatMap((step) =>
      step.claims.map((each) => path.resolve(guard.root, each)),
    );
    return this.#locks.hold(
      { paths, writesIn: batch.isChanging ? guard.root : undefined },
      async () => {
        await this.#deps.committer.recoverAvailable();
        const draft = new Draft(guard);
        const { rows, rowBytes, undoes, facts } = await simulate(steps, draft, signal);
        const isRefused = facts.failed > 0 && steps.some((step) => step.isChanging);
        const outcome = { batch, rows: isRefused ? preflightRows(steps, rows) : rows };
        if (facts.failed > 0) batch.status = isRefused ? 'preflight_failed' : 'partial_failure';
        const diffBytes = isDryRun && !isRefused ? await addDiffs(rows, draft) : 0;
        Object.assign(batch.facts, facts, {
          done: isRefused ? 0 : facts.done,
          rowCount: outcome.rows.length,
          elapsedMs: Math.round(performance.now() - startedAt),
        });

        // The last moment to cancel or revoke. From here on a batch runs to its end.
        signal.throwIfAborted();
        guard.confirm(isRefused ? [] : draft.changes.map((change) => change.path));
        if (!batch.isChanging || isRefused) {
          await this.#deps.writeBehind.add(outcome, rowBytes + diffBytes);
          return outcome;
        }
        // The history is ordered by when batches were stored.
        await this.#deps.writeBehind.flush();
        return this.#deps.committer
          .commit(outcome, draft.changes, undoes)
          .finally(this.#deps.onCommitted);
      },
    );
  }
}

function newBatch({ tool, guard, steps, source, key: givenKey, isDryRun }: BatchRequest): Batch {
  const key = isDryRun ? undefined : givenKey;
  const { root, demands, caller } = guard;
  const fingerprint = key && hash('sha256', JSON.stringify([tool, root, source]));
  const counts = { steps: steps.length, done: 0, failed: 0, unknown: 0, rowCount: 0, elapsedMs: 0 };
  return {
    // Both ends of a UUID are fully random, and `randomUUID` is faster than `randomBytes`.
    ref: randomUUID().replace(/-.*-/, '').slice(0, 16),
    status: 'completed',
    isChanging: !isDryRun && steps.some((step) => step.isChanging),
    key,
    facts: {
      tool,
      client: caller.client,
      root,
      demands,
      fingerprint,
      ...counts,
      truncated: [],
      skipped: [],
    },
  };
}

function assertSameRequest(earlier: Batch, batch: Batch, guard: PathGuard): void {
  if (earlier.facts.fingerprint !== batch.facts.fingerprint) {
    const text = `The key "${batch.key}" was used for other steps or another root. Use a new key.`;
    throw new Failure('key_conflict', text);
  }
  if (!guard.meets(earlier.facts.demands)) {
    const text = `The batch with the key "${batch.key}" has run, but its results need access that this connection lacks.`;
    throw new Failure('approval_required', text);
  }
}
