import { toFailure } from '../failure.ts';
import { applyChanges, type ApplyFailure } from '../files/apply-changes.ts';
import type { Change } from '../files/entry.ts';
import type { FindHolders } from '../files/retry-busy.ts';
import type { Outcome } from './batch.ts';
import type { BatchStore, StoredBatch } from './batch-store.ts';
import type { Journal } from './journal.ts';
import { rollBack } from './roll-back.ts';
import type { RowStore } from './row-store.ts';

interface CommitterParts {
  batches: BatchStore;
  rows: RowStore;
  journal: Journal;
  findHolders: FindHolders;
}

/** Makes a batch all or nothing: journal, apply, commit; and otherwise roll back, now or at start. */
export class Committer {
  readonly #parts: CommitterParts;
  readonly #unrecorded: [id: number, outcome: Outcome][] = [];

  constructor(parts: CommitterParts) {
    this.#parts = parts;
  }

  async commit(outcome: Outcome, changes: Change[], undoes: string[]): Promise<Outcome> {
    const { batches, rows, journal, findHolders } = this.#parts;
    const { batch } = outcome;
    const options = { tag: batch.ref, findHolders };
    await this.catchUp();
    const { id, durable } = journal.begin({ ...batch, status: 'applying' }, changes);

    let failed: ApplyFailure | undefined;
    let touched = new Set<string>();
    try {
      await durable;
      failed = await applyChanges(changes, options);
      if (!failed) {
        touched = new Set(changes.map((change) => change.path));
        batch.facts.elapsedMs = Date.now() - batch.createdAt;
        await rows.save(id, outcome.rows, () => {
          batches.settle(batch);
          for (const ref of undoes) batches.markUndone(ref, batch.ref);
        });
        return outcome;
      }
    } catch (error) {
      failed = { failure: toFailure(error, "Deckhand's journal"), culprit: undefined, touched };
    }

    const failure = { error: failed.failure.message, code: failed.failure.code };
    const undone = await rollBack({
      ...failed,
      batch,
      changes,
      failure,
      load: (entry) => entry,
      options,
    });
    await this.#settle(id, undone).catch(() => this.#unrecorded.push([id, undone]));
    return undone;
  }

  /**
   * Records the rollbacks that a full state folder had no room for. Until then nothing may change,
   * or the next start could take a later batch's work for theirs.
   */
  async catchUp(): Promise<void> {
    for (let next; (next = this.#unrecorded.shift());) {
      try {
        await this.#settle(...next);
      } catch (error) {
        this.#unrecorded.unshift(next);
        throw error;
      }
    }
  }

  /** Takes back a batch that was journalled and never committed. */
  async recover(batch: StoredBatch): Promise<void> {
    const { journal, findHolders } = this.#parts;
    const outcome = await rollBack({
      batch,
      changes: journal.changesOf(batch.id),
      failure: { error: 'Deckhand ended while it applied this batch.', code: 'host_ended' },
      load: (version) => journal.load(batch.ref, version),
      options: { tag: batch.ref, findHolders },
    });
    await this.#settle(batch.id, outcome);
  }

  async #settle(id: number, { batch, rows: settledRows }: Outcome): Promise<void> {
    const { batches, rows, journal } = this.#parts;
    // The files are back, so the undo data can go first, which frees room on a full disk.
    if (batch.status === 'rolled_back') journal.dropUndoData(batch.ref);
    rows.release(id);
    await rows.save(id, settledRows, () => batches.settle(batch));
  }
}
