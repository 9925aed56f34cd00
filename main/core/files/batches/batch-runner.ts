import { hash } from 'node:crypto';
import path from 'node:path';
import { TimeSlice, waitAtMost } from '../../../platform/async.ts';
import { Failure } from '../../../platform/errors.ts';
import { isInside } from '../../../platform/paths.ts';
import type { HostEvents } from '../../access/events.ts';
import type { PathGuard } from '../../access/path-guard.ts';
import type { ConsistentReads } from '../../disk/consistent-reads.ts';
import { isSameContent, type Change } from '../../disk/entry.ts';
import { PathLocks } from '../../disk/path-locks.ts';
import { readEntry } from '../../disk/read-entry.ts';
import type { Recorder } from '../../recording/recorder.ts';
import type { Database } from '../../store/database.ts';
import { newRef } from '../../timeline/entry.ts';
import type { Timeline } from '../../timeline/timeline.ts';
import {
  keyLifeMs,
  type Batch,
  type BatchFacts,
  type BatchOutcome,
  type Step,
  type StoredBatch,
} from './batch.ts';
import { Committer } from './committer.ts';
import { Draft } from './draft.ts';
import { addDiffs } from './dry-run.ts';
import type { RowStore } from './row-store.ts';
import { SeenFiles } from './seen-files.ts';
import { preflightRows, simulate } from './simulate.ts';
import { rootUnavailable } from './unavailable-root.ts';
import { WriteBehind } from './write-behind.ts';

const duplicateWaitMs = 5000;

export interface BatchRequest {
  tool: string;
  guard: PathGuard;
  steps: Step[];
  /** What the caller sent. Under one key it must be the same each time. */
  source: unknown;
  key?: string | undefined;
  isDryRun?: boolean;
  /** Whose timeline it goes into, if that is not to follow from its paths. */
  project?: string;
  /** False to leave no entry if it is refused. */
  isRefusalKept?: boolean;
  signal: AbortSignal;
}

interface RunnerDependencies {
  database: Database;
  timeline: Timeline;
  recorder: Recorder;
  rows: RowStore;
  events: HostEvents;
  consistentReads: ConsistentReads;
}

/**
 * Runs batches, each key once and one writer at a time for each file. Every tool writes through
 * here.
 */
export class BatchRunner {
  readonly #deps: RunnerDependencies;
  readonly #committer: Committer;
  readonly #writeBehind: WriteBehind;
  readonly #locks = new PathLocks();
  readonly #seen = new SeenFiles();
  readonly #running = new Map<string, { batch: Batch; ended: Promise<true> }>();

  constructor(deps: RunnerDependencies) {
    this.#deps = deps;
    this.#committer = new Committer(deps);
    this.#writeBehind = new WriteBehind(deps);
  }

  /** Rolls back whatever a crashed host left half applied. */
  recover(): Promise<void> {
    return this.#committer.recover(this.#deps.timeline.entries.unfinished<BatchFacts>('applying'));
  }

  /** Resolves once every batch that has been answered is in the store. */
  async flush(): Promise<void> {
    await this.#committer.recoverAvailable();
    await this.#writeBehind.flush();
  }

  async run(request: BatchRequest): Promise<BatchOutcome> {
    const batch = newBatch(request);
    const { key } = batch;
    if (key === undefined) return this.#execute(batch, request);

    const id = `${key} ${batch.facts.root}`;
    for (let duplicate; (duplicate = this.#running.get(id));) {
      assertSameRequest(duplicate.batch, batch, request.guard);
      const hasEnded = await waitAtMost(duplicate.ended, duplicateWaitMs, request.signal);
      if (!hasEnded) return { batch: duplicate.batch, rows: [], replay: 'in_progress' };
    }
    const ended = Promise.withResolvers<true>();
    this.#running.set(id, { batch, ended: ended.promise });
    try {
      return await this.#runKeyed(batch, request);
    } finally {
      this.#running.delete(id);
      ended.resolve(true);
    }
  }

  /** Finds a batch whose results the guard may see. One that is still running has no id. */
  async find(ref: string, guard: Pick<PathGuard, 'hasLevels'>): Promise<StoredBatch | Batch> {
    await this.#writeBehind.flush();
    const [stored] = this.#deps.timeline.entries.select<BatchFacts>(
      "ref = ? AND kind = 'batch'",
      ref,
    );
    const batch = stored ?? this.#running.values().find((each) => each.batch.ref === ref)?.batch;
    if (batch && guard.hasLevels(batch.facts.demands)) return batch;
    throw new Failure(
      'not_found',
      `No batch "${ref}" is kept for the folders that this connection reaches.`,
    );
  }

  async #runKeyed(batch: Batch, request: BatchRequest): Promise<BatchOutcome> {
    await this.#committer.recoverAvailable();
    const earlier = this.#holderOfKey(batch);
    // A rolled-back batch frees its key, so record any pending rollback first.
    if (earlier?.status === 'applying') await this.#committer.recordPendingRollbacks();
    const holder = earlier?.status === 'applying' ? this.#holderOfKey(batch) : earlier;
    if (holder) {
      assertSameRequest(holder, batch, request.guard);
      if (holder.status === 'applying') throw rootUnavailable(holder);
      return this.#replay(holder);
    }
    const outcome = await this.#execute(batch, request);
    if (!batch.isChanging) await this.#writeBehind.flush();
    return outcome;
  }

  #holderOfKey({ key, facts }: Batch): StoredBatch | undefined {
    const { entries } = this.#deps.timeline;
    const condition = 'key = ? AND key_root = ? AND created_at > ?';
    return entries.select<BatchFacts>(
      condition,
      key,
      facts.root,
      entries.clock.cutoff(keyLifeMs),
    )[0];
  }

  async #replay(batch: StoredBatch): Promise<BatchOutcome> {
    const { database, rows, timeline } = this.#deps;
    try {
      database.sql('UPDATE entries SET replays = replays + 1 WHERE id = ?').run(batch.id);
    } catch (error) {
      // A full disk must not keep the caller from learning that the batch has run.
      console.error('Cannot count a replay:', error);
    }
    if (batch.undoneBy) return { batch, rows: [], replay: 'undone' };
    const changedSince =
      batch.status === 'completed'
        ? await findChangedSince(await timeline.changes.ofEntry(batch.id))
        : [];
    if (!batch.hasRows) return { batch, rows: [], replay: 'released', changedSince };
    return {
      batch,
      rows: [...rows.read(batch.id, {}, 0, batch.facts.rowCount)],
      replay: 'same',
      changedSince,
    };
  }

  #execute(batch: Batch, request: BatchRequest): Promise<BatchOutcome> {
    const { guard, steps, signal } = request;
    const paths = steps.flatMap((step) =>
      step.claims.map((each) => claimedPath(guard, each, step.isChanging)),
    );
    const claim = { paths, writesIn: batch.isChanging ? guard.root : undefined };
    return this.#locks.hold(claim, () => this.#simulateAndCommit(batch, request), signal);
  }

  async #simulateAndCommit(batch: Batch, request: BatchRequest): Promise<BatchOutcome> {
    const { guard, steps, signal, isDryRun } = request;
    const { timeline, recorder, events } = this.#deps;
    const startedAt = performance.now();
    await this.#committer.recoverAvailable();
    using draft = new Draft(guard, timeline.content, this.#seen.forBatch(guard.caller));
    const { rows, rowBytes, facts } = await simulate(steps, draft, signal);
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
    const changes = isRefused ? [] : draft.changes;
    const paths = changes.map((change) => change.path);
    guard.confirm(paths);
    if (!batch.isChanging || isRefused) {
      if (!isDryRun && !isRefused) draft.seen.commit();
      if (!isRefused || request.isRefusalKept !== false)
        await this.#writeBehind.add(outcome, rowBytes + diffBytes);
      return outcome;
    }
    batch.project =
      request.project ??
      recorder.projectOf(guard.caller, paths[0] ? path.dirname(paths[0]) : guard.root);
    // The history is ordered by when batches were stored.
    await this.#writeBehind.flush();
    events.emit('writing', changes);
    const commit = (): Promise<BatchOutcome> =>
      this.#deps.consistentReads.write(paths, () =>
        this.#committer.commit(outcome, changes, draft.writer),
      );
    const committed = await recorder
      .whilePaused(paths, commit, true)
      .finally(() => events.emit('history'));
    if (committed.batch.status === 'completed') draft.seen.commit();
    return committed;
  }
}

function claimedPath(guard: PathGuard, given: string, isChanging: boolean): string {
  try {
    return isChanging ? guard.resolve(given) : guard.resolveUnchecked(given);
  } catch {
    // The step will say what is wrong with it.
    return path.resolve(guard.root, given);
  }
}

function newBatch(request: BatchRequest): Batch {
  const { tool, guard, steps, source, isDryRun } = request;
  const key = isDryRun ? undefined : request.key;
  const { root, demands, caller } = guard;
  const fingerprint = key && hash('sha256', JSON.stringify([tool, root, source]));
  const counts = { steps: steps.length, done: 0, failed: 0, unknown: 0, rowCount: 0, elapsedMs: 0 };
  return {
    ref: newRef(),
    kind: 'batch',
    project:
      request.project ?? (caller.project && isInside(caller.project, root) ? caller.project : root),
    session: caller.id || null,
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

/** The paths that are no longer as a batch left them. */
async function findChangedSince(changes: Change[]): Promise<string[]> {
  const changed: string[] = [];
  const timeSlice = new TimeSlice();
  for (const { path: filePath, after } of changes) {
    const current = await Promise.try(readEntry, filePath).catch(() => undefined);
    if (!current || !isSameContent(current, after)) changed.push(filePath);
    await timeSlice.yieldIfDue();
  }
  return changed;
}

function assertSameRequest(earlier: Batch, batch: Batch, guard: PathGuard): void {
  if (earlier.facts.fingerprint !== batch.facts.fingerprint) {
    const text = `The key "${batch.key}" was used for other steps. Use a new key.`;
    throw new Failure('key_conflict', text);
  }
  if (!guard.hasLevels(earlier.facts.demands)) {
    const text = `The batch with the key "${batch.key}" has run, but its results need access that this connection lacks.`;
    throw new Failure('approval_required', text);
  }
}
