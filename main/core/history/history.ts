import type {
  BatchDetail,
  HistoryEntry,
  HistoryPage,
  UndoResult,
} from '../../contract/control/history.ts';
import { TimeSlice } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import { displayPath } from '../../platform/paths.ts';
import type { StoredBatch } from '../files/batches/batch-store.ts';
import { fileDiff } from '../text/unified-diff.ts';
import { batchDetail } from './batch-detail.ts';
import { findBatches, type BatchQuery } from './find-batches.ts';
import { historyEntry } from './history-entry.ts';
import { undoByUser, type HistoryDependencies } from './undo-by-person.ts';

const defaultPageSize = 100;

/** The person's view of every batch, whoever ran it and whether or not its root is still approved. */
export class History {
  readonly #deps: HistoryDependencies;

  constructor(deps: HistoryDependencies) {
    this.#deps = deps;
  }

  async list(query: BatchQuery & { limit?: number | undefined }): Promise<HistoryPage> {
    const { database, batches } = this.#deps;
    const { status, limit = defaultPageSize } = query;
    await batches.flush();
    const entries: HistoryEntry[] = [];
    const timeSlice = new TimeSlice();
    for await (const ref of findBatches(database, query, limit + 1)) {
      await timeSlice.yieldIfDue();
      const batch = batches.store.byRef(ref);
      const entry = batch && this.#entry(batch);
      // Whether a batch stands undone depends on the batches that came after it.
      if (!entry || (status && entry.status !== status)) continue;
      if (entries.length === limit) return { entries, next: entries.at(-1)?.id ?? null };
      entries.push(entry);
    }
    return { entries, next: null };
  }

  async detail(ref: string): Promise<BatchDetail> {
    const batch = await this.#find(ref);
    return { ...this.#entry(batch), ...batchDetail(this.#deps.batches, batch) };
  }

  async diff(ref: string, name: string): Promise<string> {
    const { journal } = this.#deps.batches;
    const batch = await this.#find(ref);
    const change = journal
      .changesOf(batch.id)
      .find(({ path }) => displayPath(batch.facts.root, path) === name);
    if (!change) throw new Failure('not_found', `The batch ${ref} did not change ${name}.`);
    if (!batch.hasUndoData)
      throw new Failure('expired', `The old and new content of ${ref} is no longer kept.`);
    const [before, after] = await Promise.all([
      journal.load(batch.ref, change.before),
      journal.load(batch.ref, change.after),
    ]);
    return fileDiff(name, before, after);
  }

  async undo(ref: string): Promise<UndoResult> {
    const batch = await this.#find(ref);
    const { whyNoUndo } = this.#entry(batch);
    if (whyNoUndo) throw new Failure('nothing_to_undo', `Cannot undo ${ref}. ${whyNoUndo}`);
    return undoByUser(this.#deps, batch);
  }

  async release(ref: string): Promise<void> {
    const batch = await this.#find(ref);
    if (batch.status === 'applying') throw new Failure('locked', `${ref} is still being applied.`);
    this.#deps.batches.rows.release(batch.id);
  }

  async #find(ref: string): Promise<StoredBatch> {
    const { batches } = this.#deps;
    await batches.flush();
    const batch = batches.store.byRef(ref.trim().toLowerCase());
    if (!batch) throw new Failure('not_found', `There is no batch "${ref}" in the history.`);
    return batch;
  }

  #entry(batch: StoredBatch): HistoryEntry {
    return historyEntry(this.#deps.database, this.#deps.batches.store, batch);
  }
}
