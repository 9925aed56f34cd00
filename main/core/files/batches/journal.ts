import { closeSync, mkdirSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import path from 'node:path';
import { Failure } from '../../../platform/errors.ts';
import { fileEntry, type Change, type DiskEntry, type EntryVersion } from '../../disk/entry.ts';
import { FolderHandles, syncAll } from '../../disk/folder-handles.ts';
import { writeNewFile } from '../../disk/write-new.ts';
import { undoFolderName, type Database } from '../../store/database.ts';
import type { BatchStore } from './batch-store.ts';
import type { Batch } from './batch.ts';

/** A version whose bytes, if it has any, lie at `offset` in its batch's undo file. */
export type StoredVersion = EntryVersion & { offset?: number; size?: number };

interface ChangeRow {
  path: string;
  step_id: string;
  operation: string;
  before: string;
  after: string;
}

/**
 * What each batch changed, written before it changes anything. The paths are in the database, and
 * the old and new bytes in one file for each batch, so that large ones never block the host.
 */
export class Journal {
  readonly #database: Database;
  readonly #batches: BatchStore;
  readonly #folder: string;

  constructor(stateFolder: string, database: Database, batches: BatchStore) {
    this.#database = database;
    this.#batches = batches;
    this.#folder = path.join(stateFolder, undoFolderName);
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
  }

  /** Records the batch as begun. Nothing may be applied until `durable` has resolved. */
  begin(batch: Batch, changes: Change[]): { id: number; durable: Promise<void> } {
    const parts: Buffer[] = [];
    let size = 0;
    const keep = (entry: DiskEntry): string => {
      if (entry.kind !== 'file') return JSON.stringify(entry);
      const { bytes, ...version } = entry;
      parts.push(bytes);
      size += bytes.length;
      return JSON.stringify({ ...version, offset: size - bytes.length, size: bytes.length });
    };
    const rows = changes.map((each) => [
      each.path,
      each.stepId,
      each.operation,
      keep(each.before),
      keep(each.after),
    ]);

    const id = this.#database.transaction(() => {
      const batchId = this.#batches.insert(batch, size);
      const insert = this.#database.sql('INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)');
      for (const [position, row] of rows.entries()) insert.run(batchId, position, ...row);
      return batchId;
    });
    return { id, durable: this.#writeUndoFile(batch.ref, parts) };
  }

  changesOf(batchId: number): Change<StoredVersion>[] {
    return this.#database
      .sql<ChangeRow>('SELECT * FROM changes WHERE batch = ? ORDER BY position')
      .all(batchId)
      .map((row) => ({
        path: row.path,
        stepId: row.step_id,
        operation: row.operation,
        before: JSON.parse(row.before) as StoredVersion,
        after: JSON.parse(row.after) as StoredVersion,
      }));
  }

  async load(ref: string, version: StoredVersion): Promise<DiskEntry> {
    if (version.kind !== 'file') return version;
    const bytes = Buffer.alloc(version.size ?? 0);
    try {
      const file = await open(path.join(this.#folder, ref));
      await file.read(bytes, 0, bytes.length, version.offset).finally(() => file.close());
    } catch (error) {
      throw damaged(ref, error);
    }
    const entry = await fileEntry(bytes, version);
    if (entry.sha256 !== version.sha256) throw damaged(ref);
    return entry;
  }

  dropUndoData(ref: string): void {
    rmSync(path.join(this.#folder, ref), { force: true });
    this.#database.sql('UPDATE batches SET undo_bytes = NULL WHERE ref = ?').run(ref);
  }

  async #writeUndoFile(ref: string, parts: Buffer[]): Promise<void> {
    const folders = new FolderHandles();
    try {
      const descriptor = await writeNewFile(folders.at(path.join(this.#folder, ref)), parts, {
        mode: 0o600,
      });
      await syncAll([descriptor]).finally(() => closeSync(descriptor));
      await folders.sync();
    } finally {
      folders.close();
    }
  }
}

function damaged(ref: string, cause?: unknown): Failure {
  return new Failure('store_damaged', `The undo data of ${ref} is missing or damaged.`, { cause });
}
