import path from 'node:path';
import { childPath, isInside } from '../../platform/paths.ts';
import { absent, serializeEntry, type DiskEntry } from '../disk/entry.ts';
import type { Database } from '../store/database.ts';
import { insideSql } from '../store/sql.ts';

const rowsPerPage = 1000;

/** A path as it was last recorded. */
export interface SnapshotFile {
  path: string;
  /** Equal stamps mean that it has not changed. Zero or less never equals a later one. */
  stamp: number;
  inode: number;
  version: DiskEntry;
}

interface FileRow {
  folder: string;
  name: string;
  stamp: number;
  inode: number;
  version: string;
}

interface SnapshotRow {
  id: number;
  root: string;
  complete_after: number | null;
  seen_at: number;
}

/** The stored state of one root, from which the next change is measured. */
export class Snapshot {
  readonly root: string;
  /** The id of the last entry before the first capture was complete. Null until it is. */
  completeAfter: number | null;
  /** When it was last compared with the disk. */
  seenAt: number;
  readonly #id: number;
  readonly #database: Database;

  private constructor(database: Database, row: SnapshotRow) {
    this.#database = database;
    this.#id = row.id;
    this.root = row.root;
    this.completeAfter = row.complete_after;
    this.seenAt = row.seen_at;
  }

  static all(database: Database): Snapshot[] {
    return database
      .sql<SnapshotRow>('SELECT * FROM snapshots')
      .all()
      .map((row) => new Snapshot(database, row));
  }

  static around(database: Database, filePath: string): Snapshot | undefined {
    return Snapshot.all(database).find(({ root }) => isInside(root, filePath));
  }

  static open(database: Database, root: string): Snapshot {
    const known = Snapshot.all(database).find((each) => each.root === root);
    if (known) return known;
    // Two snapshots of one folder would record each change twice.
    for (const other of Snapshot.all(database))
      if (isInside(root, other.root) || isInside(other.root, root)) other.delete();
    const insert = database.sql('INSERT INTO snapshots VALUES (NULL, ?, NULL, ?)');
    database.transactionWithoutSync(() => insert.run(root, Date.now()));
    return Snapshot.open(database, root);
  }

  get(filePath: string): SnapshotFile | undefined {
    const row = this.#database
      .sql<FileRow>('SELECT * FROM snapshot_files WHERE snapshot = ? AND folder = ? AND name = ?')
      .get(this.#id, ...this.#keyOf(filePath));
    return row && this.#toFile(row);
  }

  /** Whether what is in the folder is recorded. */
  covers(folder: string): boolean {
    const version = folder === this.root ? undefined : (this.get(folder)?.version ?? absent);
    return !version || (version.kind === 'folder' && !version.isExcluded);
  }

  /** By name. */
  stampsIn(folder: string): Map<string, number> {
    const rows = this.#database
      .sql<[string, number]>(
        'SELECT name, stamp FROM snapshot_files WHERE snapshot = ? AND folder = ?',
      )
      .raw()
      .all(this.#id, folder.slice(this.root.length));
    return new Map(rows);
  }

  /** All that is below a folder, the deepest first. Rows may be removed meanwhile. */
  *below(folder: string): Generator<SnapshotFile> {
    const key = folder.slice(this.root.length);
    const page = this.#database.sql<FileRow>(
      `SELECT * FROM snapshot_files
       WHERE snapshot = @id AND folder >= @folder AND (folder, name) < (@last, @name) AND ${insideSql('+folder')}
       ORDER BY folder DESC, name DESC LIMIT ${rowsPerPage}`,
    );
    for (
      let last: Pick<FileRow, 'folder' | 'name'> | undefined = { folder: `${key}^`, name: '' };
      last;
    ) {
      const rows: FileRow[] = page.all({
        id: this.#id,
        folder: key,
        last: last.folder,
        name: last.name,
      });
      for (const row of rows) yield this.#toFile(row);
      last = rows.at(-1);
    }
  }

  put({ path: filePath, stamp, inode, version }: SnapshotFile): void {
    const key = [this.#id, ...this.#keyOf(filePath)];
    if (version.kind === 'absent')
      this.#database
        .sql('DELETE FROM snapshot_files WHERE snapshot = ? AND folder = ? AND name = ?')
        .run(...key);
    else
      this.#database
        .sql('REPLACE INTO snapshot_files VALUES (?, ?, ?, ?, ?, ?)')
        .run(...key, stamp, inode, serializeEntry(version));
  }

  /** Stores `seenAt`, and that the first capture is complete. */
  save(): void {
    const update = this.#database.sql<number>(
      `UPDATE snapshots SET seen_at = ?,
         complete_after = coalesce(complete_after, (SELECT max(id) FROM entries), 0)
       WHERE id = ? RETURNING complete_after`,
    );
    this.completeAfter =
      this.#database.transactionWithoutSync(() => update.pluck().get(this.seenAt, this.#id)) ??
      null;
  }

  delete(): void {
    this.#database.transaction(() => {
      this.#database.sql('DELETE FROM snapshot_files WHERE snapshot = ?').run(this.#id);
      this.#database.sql('DELETE FROM snapshots WHERE id = ?').run(this.#id);
    });
  }

  #keyOf(filePath: string): [folder: string, name: string] {
    const cut = filePath.lastIndexOf(path.sep);
    return [filePath.slice(this.root.length, cut), filePath.slice(cut + 1)];
  }

  #toFile({ folder, name, stamp, inode, version }: FileRow): SnapshotFile {
    return {
      path: childPath(this.root + folder, name),
      stamp,
      inode,
      version: JSON.parse(version) as DiskEntry,
    };
  }
}
