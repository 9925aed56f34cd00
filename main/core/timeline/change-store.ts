import { dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isSameVersion, serializeEntry, type Change, type DiskEntry } from '../disk/entry.ts';
import type { Database } from '../store/database.ts';
import { insideSql } from '../store/sql.ts';
import type { ContentStore } from './content-store.ts';

const rowsPerTurn = 1000;

export interface RecordedChange extends Change {
  /** Git ignores it, so it comes last in lists and expires first. */
  isIgnored?: boolean | undefined;
}

export interface StoredChange extends RecordedChange {
  id: number;
  entry: number;
}

/** The changes to one path, taken together. */
export interface NetChange extends StoredChange {
  lastId: number;
}

interface ChangeRow {
  id: number;
  entry: number;
  path: string;
  step_id: string | null;
  operation: string | null;
  is_ignored: number;
  before: string;
  after: string;
}

/** What each entry changed, in the order in which it happened. */
export class ChangeStore {
  readonly #database: Database;
  readonly #content: ContentStore;

  constructor(database: Database, content: ContentStore) {
    this.#database = database;
    this.#content = content;
  }

  /** Inside a transaction, after their content has been committed. */
  append(entry: number, changes: RecordedChange[]): void {
    const insert = this.#database.sql('INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)');
    let bytes = 0;
    for (const { path, stepId = null, operation = null, isIgnored, before, after } of changes) {
      insert.run(
        entry,
        path,
        stepId,
        operation,
        isIgnored ? 1 : 0,
        serializeEntry(before),
        serializeEntry(after),
      );
      // The other side is counted with the path's next or previous change, or is the file as it is.
      const counted = before.kind === 'file' || operation === 'undo' ? before : after;
      if (counted.kind === 'file') bytes += this.#content.storedSize(counted.sha256);
    }
    this.#database
      .sql('UPDATE entries SET content_bytes = coalesce(content_bytes, 0) + ? WHERE id = ?')
      .run(bytes, entry);
  }

  ofEntry(entry: number): Promise<StoredChange[]> {
    return this.#read('entry = @entry', { entry }, 0);
  }

  /** Those in a folder that came after `position`, and took effect. */
  since(position: number, folder: string): Promise<StoredChange[]> {
    // The plus keeps SQLite on the order of ids, so that each page goes on where the last ended.
    return this.#read(`${insideSql('+path')} AND ${tookEffect}`, { folder }, position);
  }

  byId(id: number): StoredChange | undefined {
    const row = this.#database.sql<ChangeRow>('SELECT * FROM changes WHERE id = ?').get(id);
    return row && toChange(row);
  }

  /** The newest change to a path that took effect. */
  lastOf(path: string): StoredChange | undefined {
    const row = this.#database.sql<ChangeRow>(lastChangeSql).get(path);
    return row && toChange(row);
  }

  /** The later changes to the same path. */
  ofPathAfter({ path, id }: StoredChange): StoredChange[] {
    const sql = `SELECT * FROM changes WHERE path = ? AND id > ? AND ${tookEffect} ORDER BY id`;
    return this.#database.sql<ChangeRow>(sql).all(path, id).map(toChange);
  }

  async #read(condition: string, values: object, afterId: number): Promise<StoredChange[]> {
    const page = this.#database.sql<ChangeRow>(
      `SELECT * FROM changes WHERE id > @last AND ${condition} ORDER BY id LIMIT ${rowsPerTurn}`,
    );
    const changes: StoredChange[] = [];
    for (;;) {
      const rows = page.all({ ...values, last: changes.at(-1)?.id ?? afterId });
      for (const row of rows) changes.push(toChange(row));
      if (rows.length < rowsPerTurn) return changes;
      await nextTurn();
    }
  }
}

const tookEffect = `(SELECT status FROM entries WHERE entries.id = entry) NOT IN ('applying', 'rolled_back')`;

export const lastChangeSql = `SELECT * FROM changes WHERE path = ? AND ${tookEffect} ORDER BY id DESC LIMIT 1`;

/** Each path's first old and last new version, where those differ. `changes` must be in order. */
export function netChanges(changes: StoredChange[]): NetChange[] {
  const byPath = new Map<string, NetChange>();
  for (const change of changes) {
    const first = byPath.get(change.path) ?? change;
    byPath.set(change.path, { ...change, id: first.id, before: first.before, lastId: change.id });
  }
  return [...byPath.values()].filter(({ before, after }) => !isSameVersion(before, after));
}

/** Without the folders that only came or went with their files, and with ignored files last. */
export function listedChanges<Each extends RecordedChange>(
  changes: Each[],
  withFolders = false,
): Each[] {
  const parents = new Set(changes.map((change) => dirname(change.path)));
  const isImplied = ({ path, before, after }: Each): boolean =>
    parents.has(path) && before.kind !== after.kind && [before.kind, after.kind].includes('absent');
  return changes
    .filter((change) => withFolders || !isImplied(change))
    .toSorted(
      (a, b) =>
        Number(a.isIgnored ?? false) - Number(b.isIgnored ?? false) || (a.path < b.path ? -1 : 1),
    );
}

export function isFolderChange({ before, after }: Pick<Change, 'before' | 'after'>): boolean {
  return [before, after].every(({ kind }) => ['absent', 'folder', 'repository'].includes(kind));
}

function toChange(row: ChangeRow): StoredChange {
  return {
    id: row.id,
    entry: row.entry,
    path: row.path,
    stepId: row.step_id ?? undefined,
    operation: row.operation ?? undefined,
    isIgnored: row.is_ignored === 1,
    before: JSON.parse(row.before) as DiskEntry,
    after: JSON.parse(row.after) as DiskEntry,
  };
}
