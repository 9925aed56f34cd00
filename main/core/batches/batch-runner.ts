import { hash, randomUUID } from 'node:crypto';
import path from 'node:path';
import type { Gate } from '../access/gate.ts';
import { Failure } from '../failure.ts';
import { Draft } from '../files/draft.ts';
import { PathLocks } from '../files/path-locks.ts';
import { waitAtMost } from '../wait.ts';
import type { Batch, Outcome, Step } from './batch.ts';
import type { BatchStore, StoredBatch } from './batch-store.ts';
import type { Committer } from './committer.ts';
import { addDiffs } from './dry-run.ts';
import type { RowStore } from './row-store.ts';
import { rootAway } from './root-away.ts';
import { preflightRows, simulate } from './simulate.ts';
import type { WriteBehind } from './write-behind.ts';

const twinWaitMs = 5000;

export interface BatchRequest {
  tool: string;
  gate: Gate;
  steps: Step[];
  /** What the caller sent. Under one key it must be the same each time. */
  source: unknown;
  key?: string | undefined;
  isDryRun?: boolean;
  signal: AbortSignal;
}

interface RunnerParts {
  batches: BatchStore;
  rows: RowStore;
  committer: Committer;
  writeBehind: WriteBehind;
  onCommitted: () => void;
}

/** Runs batches: each key once, each file by one batch at a time. The one way that tools write. */
export class BatchRunner {
  readonly #parts: RunnerParts;
  readonly #locks = new PathLocks();
  readonly #running = new Map<string, { batch: Batch; ended: Promise<true> }>();

  constructor(parts: RunnerParts) {
    this.#parts = parts;
  }

  async run(request: BatchRequest): Promise<Outcome> {
    const batch = newBatch(request);
    const { key } = batch;
    if (key === undefined) return this.#execute(batch, request);

    for (let twin; (twin = this.#running.get(key));) {
      refuseOtherUse(twin.batch, batch, request.gate);
      const hasEnded = await waitAtMost(twin.ended, twinWaitMs, request.signal);
      if (!hasEnded) return { batch: twin.batch, rows: [], replay: 'in_progress' };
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

  async #runKeyed(batch: Batch, key: string, request: BatchRequest): Promise<Outcome> {
    const { batches, committer, writeBehind } = this.#parts;
    await committer.recoverReturned();
    const earlier = batches.byKey(key);
    // A rollback that is still to be recorded has given its key back.
    if (earlier?.status === 'applying') await committer.catchUp();
    const holder = earlier?.status === 'applying' ? batches.byKey(key) : earlier;
    if (holder) {
      refuseOtherUse(holder, batch, request.gate);
      if (holder.status === 'applying') throw rootAway(holder);
      return this.#replay(holder);
    }
    const outcome = await this.#execute(batch, request);
    if (!batch.isChanging) await writeBehind.flush();
    return outcome;
  }

  #replay(batch: StoredBatch): Outcome {
    const { batches, rows } = this.#parts;
    batches.countReplay(batch);
    if (batches.isUndone(batch)) return { batch, rows: [], replay: 'undone' };
    if (!batch.hasRows) return { batch, rows: [], replay: 'released' };
    return { batch, rows: [...rows.read(batch.id, {}, 0, batch.facts.rowCount)], replay: 'same' };
  }

  #execute(batch: Batch, request: BatchRequest): Promise<Outcome> {
    const { gate, steps, signal, isDryRun } = request;
    const startedAt = performance.now();
    const paths = steps.flatMap((step) => step.claims.map((each) => path.resolve(gate.root, each)));
    return this.#locks.hold(
      { paths, writesIn: batch.isChanging ? gate.root : undefined },
      async () => {
        await this.#parts.committer.recoverReturned();
        const draft = new Draft(gate);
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
        gate.confirm(isRefused ? [] : draft.changes.map((change) => change.path));
        if (!batch.isChanging || isRefused) {
          await this.#parts.writeBehind.add(outcome, rowBytes + diffBytes);
          return outcome;
        }
        // The history is ordered by when batches were stored.
        await this.#parts.writeBehind.flush();
        return this.#parts.committer
          .commit(outcome, draft.changes, undoes)
          .finally(this.#parts.onCommitted);
      },
    );
  }
}

function newBatch({ tool, gate, steps, source, key: givenKey, isDryRun }: BatchRequest): Batch {
  const key = isDryRun ? undefined : givenKey;
  const { root, demands, caller } = gate;
  const fingerprint = key && hash('sha256', JSON.stringify([tool, root, source]));
  const counts = { steps: steps.length, done: 0, failed: 0, unknown: 0, rowCount: 0, elapsedMs: 0 };
  return {
    // The two ends of a UUID are all random, and it is the quickest random source there is.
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

function refuseOtherUse(earlier: Batch, batch: Batch, gate: Gate): void {
  if (earlier.facts.fingerprint !== batch.facts.fingerprint) {
    const text = `The key "${batch.key}" was used for other steps or another root. Use a new key.`;
    throw new Failure('key_conflict', text);
  }
  if (!gate.meets(earlier.facts.demands)) {
    const text = `The batch with the key "${batch.key}" has run, but its results need access that this connection lacks.`;
    throw new Failure('approval_required', text);
  }
}
