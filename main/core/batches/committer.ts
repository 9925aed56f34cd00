import { toFailure } from '../failure.ts';
import { applyChanges, type ApplyFailure } from '../files/apply-changes.ts';
import type { Change, Version } from '../files/entry.ts';
import type { FindHolders } from '../files/retry-busy.ts';
import type { Batch, Outcome } from './batch.ts';
import type { BatchStore } from './batch-store.ts';
import type { Journal } from './journal.ts';
import { rollBack } from './roll-back.ts';
import { isRootAway, rootAway } from './root-away.ts';
import type { RowStore } from './row-store.ts';

interface CommitterParts {
  batches: BatchStore;
  rows: RowStore;
  journal: Journal;
  findHolders: FindHolders;
}

type Begun = Batch & { id: number };

/** Makes a batch all or nothing: journal, apply, commit; and otherwise roll back, now or at start. */
export class Committer {
  readonly #parts: CommitterParts;
  readonly #unrecorded: [id: number, outcome: Outcome][] = [];
  /** Begun and not committed. They stay here for as long as their root is away. */
  readonly #halfDone = new Set<Begun>();
  #recovery: Promise<void> | undefined;

  constructor(parts: CommitterParts) {
    this.#parts = parts;
  }

  async commit(outcome: Outcome, changes: Change[], undoes: string[]): Promise<Outcome> {
    const { batches, rows, journal, findHolders } = this.#parts;
    const { batch } = outcome;
    const options = { tag: batch.ref, findHolders };
    const startedAt = performance.now();
    await this.catchUp();
    const { id, durable } = journal.begin({ ...batch, status: 'applying' }, changes);

    let failed: ApplyFailure | undefined;
    let touched = new Set<string>();
    try {
      await durable;
      failed = await applyChanges(changes, options);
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
    if (await this.#conclude({ ...batch, id }, changes, undone)) return undone;
    throw rootAway(batch);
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

  /** Takes back batches that were journalled and never committed. */
  async recover(unfinished: Begun[]): Promise<void> {
    for (const batch of unfinished) this.#halfDone.add(batch);
    await this.recoverReturned();
  }

  /** Every batch waits for this, so that none sees a root that has come back with half of one. */
  recoverReturned(): Promise<void> | undefined {
    if (this.#halfDone.size === 0) return undefined;
    return (this.#recovery ??= this.#recoverAll().finally(() => (this.#recovery = undefined)));
  }

  async #recoverAll(): Promise<void> {
    const { journal, findHolders } = this.#parts;
    for (const batch of this.#halfDone) {
      const changes = journal.changesOf(batch.id);
      if (isRootAway(batch.facts.root, changes)) continue;
      const outcome = await rollBack({
        batch,
        changes,
        failure: { error: 'Deckhand was cut off while it applied this batch.', code: 'host_ended' },
        load: (version) => journal.load(batch.ref, version),
        options: { tag: batch.ref, findHolders },
      });
      await this.#conclude(batch, changes, outcome);
    }
  }

  /** False if the rollback proves nothing, because the root is away. */
  async #conclude(batch: Begun, changes: Change<Version>[], outcome: Outcome): Promise<boolean> {
    if (isRootAway(batch.facts.root, changes)) {
      this.#halfDone.add(batch);
      return false;
    }
    await this.#settle(batch.id, outcome).catch(() => this.#unrecorded.push([batch.id, outcome]));
    this.#halfDone.delete(batch);
    return true;
  }

  async #settle(id: number, { batch, rows: settledRows }: Outcome): Promise<void> {
    const { batches, rows, journal } = this.#parts;
    // The files are back, so the undo data can go first, which frees room on a full disk.
    if (batch.status === 'rolled_back') journal.dropUndoData(batch.ref);
    rows.release(id);
    await rows.save(id, settledRows, () => batches.settle(batch));
  }
}
