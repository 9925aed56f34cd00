import type { AgeClock } from '../../../platform/age-clock.ts';
import { dayMs } from '../../../platform/units.ts';
import type { Database } from '../../store/database.ts';
import type { Batch, BatchFacts, BatchStatus } from './batch.ts';

export const keyLifeMs = dayMs;

export interface StoredBatch extends Batch {
  id: number;
  createdAt: number;
  hasRows: boolean;
  hasUndoData: boolean;
  undoneBy: string | null;
  replays: number;
}

interface BatchRow {
  id: number;
  ref: string;
  created_at: number;
  status: BatchStatus;
  is_changing: number;
  key: string | null;
  row_bytes: number | null;
  undo_bytes: number | null;
  undone_by: string | null;
  replays: number;
  facts: string;
}

/** One record for each batch: its status, its key and its counts. */
export class BatchStore {
  readonly #database: Database;
  readonly #clock: AgeClock;

  constructor(database: Database, clock: AgeClock) {
    this.#clock = clock;
    this.#database = database;
  }

  insert(batch: Batch, undoBytes: number | null = null): number {
    const { ref, status, isChanging, key = null, facts } = batch;
    const holdsKey = holdsItsKey(batch);
    // An earlier holder of the key can only be one that has expired.
    if (holdsKey)
      this.#database.sql('UPDATE batches SET holds_key = 0 WHERE key = ? AND holds_key').run(key);
    const { lastInsertRowid } = this.#database
      .sql(
        `INSERT INTO batches (ref, created_at, status, is_changing, key, holds_key, undo_bytes, facts)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      )
      .run(
        ref,
        this.#clock.stamp(),
        status,
        Number(isChanging),
        key,
        Number(holdsKey),
        undoBytes,
        JSON.stringify(facts),
      );
    return Number(lastInsertRowid);
  }

  settle(batch: Batch): void {
    this.#database
      .sql('UPDATE batches SET status = ?, holds_key = ?, facts = ? WHERE ref = ?')
      .run(batch.status, Number(holdsItsKey(batch)), JSON.stringify(batch.facts), batch.ref);
  }

  byRef(ref: string): StoredBatch | undefined {
    return this.#select('ref = ?', ref)[0];
  }

  byKey(key: string): StoredBatch | undefined {
    return this.#select(
      'key = ? AND holds_key AND created_at > ?',
      key,
      this.#clock.cutoff(keyLifeMs),
    )[0];
  }

  /** Newest first, the order in which to take them back. */
  unfinished(): StoredBatch[] {
    return this.#select("status = 'applying' ORDER BY id DESC");
  }

  /** A full disk must not keep the caller from learning that the batch has run. */
  countReplay({ id }: StoredBatch): void {
    try {
      this.#database.sql('UPDATE batches SET replays = replays + 1 WHERE id = ?').run(id);
    } catch (error) {
      console.error('Cannot count a replay:', error);
    }
  }

  markUndone(ref: string, byRef: string): void {
    this.#database.sql('UPDATE batches SET undone_by = ? WHERE ref = ?').run(byRef, ref);
  }

  /** Undoing an undo brings the first batch back. */
  isUndone({ undoneBy }: StoredBatch): boolean {
    if (undoneBy === null) return false;
    const undo = this.byRef(undoneBy);
    return !undo || !this.isUndone(undo);
  }

  #select(condition: string, ...values: unknown[]): StoredBatch[] {
    return this.#database
      .sql<BatchRow>(`SELECT * FROM batches WHERE ${condition}`)
      .all(...values)
      .map((row) => ({
        id: row.id,
        ref: row.ref,
        createdAt: row.created_at,
        status: row.status,
        isChanging: row.is_changing === 1,
        key: row.key ?? undefined,
        facts: JSON.parse(row.facts) as BatchFacts,
        hasRows: row.row_bytes !== null,
        hasUndoData: row.undo_bytes !== null,
        undoneBy: row.undone_by,
        replays: row.replays,
      }));
  }
}

/** A batch that changed nothing because it failed can be sent again under its key. */
function holdsItsKey({ key, status }: Batch): boolean {
  return key !== undefined && status !== 'preflight_failed' && status !== 'rolled_back';
}
