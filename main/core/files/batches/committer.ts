import { toFailure } from '../../../platform/errors.ts';
import { applyChanges, type ApplyFailure } from '../../disk/apply-changes.ts';
import type { Change, EntryVersion } from '../../disk/entry.ts';
import type { BatchStore } from './batch-store.ts';
import type { Batch, BatchOutcome } from './batch.ts';
import type { Journal } from './journal.ts';
import { rollBack } from './roll-back.ts';
import type { RowStore } from './row-store.ts';
import { isRootUnavailable, rootUnavailable } from './unavailable-root.ts';

interface CommitterDependencies {
  batches: BatchStore;
  rows: RowStore;
  journal: Journal;
}

type JournalledBatch = Batch & { id: number };

/** Makes a batch all or nothing: journal, apply, commit; and otherwise roll back, now or at start. */
export class Committer {
  readonly #deps: CommitterDependencies;
  readonly #unrecorded: [id: number, outcome: BatchOutcome][] = [];
  /** Journalled but not committed. They stay here while their root is unavailable. */
  readonly #uncommitted = new Set<JournalledBatch>();
  #recovery: Promise<void> | undefined;

  constructor(deps: CommitterDependencies) {
    this.#deps = deps;
  }

  async commit(outcome: BatchOutcome, changes: Change[], undoes: string[]): Promise<BatchOutcome> {
    const { batches, rows, journal } = this.#deps;
    const { batch } = outcome;
    const startedAt = performance.now();
    await this.recordPendingRollbacks();
    const { id, durable } = journal.begin({ ...batch, status: 'applying' }, changes);

    let failed: ApplyFailure | undefined;
    let touched = new Set<string>();
    try {
      await durable;
      failed = await applyChanges(changes, batch.ref);
      if (!failed) {
        touched = new Set(changes.map((change) => change.path));
        batch.facts.elapsedMs += Math.round(performance.now() - startedAt);
        await rows.save(id, outcome.rows, () => {
          batches.settle(batch);
          for (const ref of undoes) batches.markUndone(ref, batch.ref);
        });
        return outcome;
      }
    } catch (error) {
      failed = { failure: toFailure(error, "Deckhand's journal"), failedPath: undefined, touched };
    }

    const failure = { error: failed.failure.message, code: failed.failure.code };
    const undone = await rollBack({
      ...failed,
      batch,
      changes,
      failure,
      load: (entry) => entry,
    });
    if (await this.#finishRollback({ ...batch, id }, changes, undone)) return undone;
    throw rootUnavailable(batch);
  }

  /**
   * Records the rollbacks that a full disk kept from being stored. No batch may run before that, or
   * the next start would roll back over its changes.
   */
  async recordPendingRollbacks(): Promise<void> {
    for (let next; (next = this.#unrecorded.shift());) {
      try {
        await this.#settle(...next);
      } catch (error) {
        this.#unrecorded.unshift(next);
        throw error;
      }
    }
  }

  /** Takes back batches that were journalled and never committed. */
  async recover(unfinished: JournalledBatch[]): Promise<void> {
    for (const batch of unfinished) this.#uncommitted.add(batch);
    await this.recoverAvailable();
  }

  /**
   * Rolls back the batches whose root is available again. Every batch waits for this, so none sees
   * another half applied.
   */
  recoverAvailable(): Promise<void> | undefined {
    if (this.#uncommitted.size === 0) return undefined;
    return (this.#recovery ??= this.#recoverAll().finally(() => (this.#recovery = undefined)));
  }

  async #recoverAll(): Promise<void> {
    const { journal } = this.#deps;
    for (const batch of this.#uncommitted) {
      const changes = journal.changesOf(batch.id);
      if (isRootUnavailable(batch.facts.root, changes)) continue;
      const outcome = await rollBack({
        batch,
        changes,
        failure: { error: 'Deckhand was cut off while it applied this batch.', code: 'host_ended' },
        load: (version) => journal.load(batch.ref, version),
      });
      await this.#finishRollback(batch, changes, outcome);
    }
  }

  /** False if the root is unavailable, so that the rollback must be repeated later. */
  async #finishRollback(
    batch: JournalledBatch,
    changes: Change<EntryVersion>[],
    outcome: BatchOutcome,
  ): Promise<boolean> {
    if (isRootUnavailable(batch.facts.root, changes)) {
      this.#uncommitted.add(batch);
      return false;
    }
    await this.#settle(batch.id, outcome).catch(() => this.#unrecorded.push([batch.id, outcome]));
    this.#uncommitted.delete(batch);
    return true;
  }

  async #settle(id: number, { batch, rows: settledRows }: BatchOutcome): Promise<void> {
    const { batches, rows, journal } = this.#deps;
    // The files are back, so the undo data can go first, which frees room on a full disk.
    if (batch.status === 'rolled_back') journal.dropUndoData(batch.ref);
    rows.release(id);
    await rows.save(id, settledRows, () => batches.settle(batch));
  }
}
