import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { levels } from '../../contract/access.ts';
import { errorCode, Failure } from '../../platform/errors.ts';
import { mebibyte } from '../../platform/units.ts';
import { quarantine } from './damaged.ts';
import { migrations } from './migrations/all.ts';

const fileName = 'deckhand.db';
export const contentFolderName = 'undo';

/** Checking more than this at each start would hold up the first call. */
const maxCheckedBytes = 16 * mebibyte;
const suspectFileName = 'deckhand.db-suspect';

export class Database {
  readonly #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #transaction: (work: () => unknown) => unknown;

  /** A damaged database is kept aside, with the undo data that it described, and begun afresh. */
  constructor(stateFolder: string) {
    const file = path.join(stateFolder, fileName);
    try {
      this.#sqlite = openMigrated(file);
    } catch (error) {
      if (!/^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error) ?? '')) throw error;
      const cause = `The database was damaged (${(error as Error).message}), so every folder must be approved again.`;
      quarantine(
        stateFolder,
        [`${fileName}-wal`, `${fileName}-shm`, contentFolderName, fileName],
        cause,
      );
      this.#sqlite = openMigrated(file);
    }
    this.#transaction = this.#sqlite.transaction((work: () => unknown) => work());
  }

  /** The statement for `source`, compiled on its first use. */
  sql<Row = never>(source: string): Sqlite.Statement<unknown[], Row> {
    let statement = this.#statements.get(source);
    if (!statement) this.#statements.set(source, (statement = this.#sqlite.prepare(source)));
    return statement as Sqlite.Statement<unknown[], Row>;
  }

  /** What `work` wrote is on the disk, whole, when this returns. */
  transaction<Result>(work: () => Result): Result {
    return this.#transaction(work) as Result;
  }

  /** For deleting what may be secret: nothing of it stays in free pages or in the log. */
  erase(work: () => void): void {
    this.#sqlite.exec('PRAGMA secure_delete = ON');
    try {
      this.transaction(work);
    } finally {
      this.#sqlite.exec('PRAGMA secure_delete = OFF; PRAGMA wal_checkpoint(TRUNCATE)');
    }
  }

  /** For what a power cut may lose. A kill still cannot, and the next durable write covers it. */
  transactionWithoutSync<Result>(work: () => Result): Result {
    if (this.#sqlite.inTransaction) return work();
    // A prepared statement would take effect only when it is compiled.
    this.#sqlite.exec('PRAGMA synchronous = NORMAL');
    try {
      return this.transaction(work);
    } finally {
      this.#sqlite.exec('PRAGMA synchronous = FULL');
    }
  }

  /** Has the next start check the whole file. */
  markSuspect(): void {
    try {
      writeFileSync(path.join(path.dirname(this.#sqlite.name), suspectFileName), '');
    } catch (error) {
      console.error('Cannot note that the database is damaged:', error);
    }
  }

  /** Rewrites the file, so that nothing is left of deleted rows. */
  vacuum(): void {
    this.#sqlite.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
  }

  close(): void {
    this.#sqlite.close();
  }
}

function openMigrated(file: string): Sqlite.Database {
  const sqlite = new Sqlite(file);
  try {
    // One process has the state folder. Without this, every query would take and free a file lock.
    sqlite.pragma('locking_mode = EXCLUSIVE');
    const version = sqlite.pragma('user_version', { simple: true }) as number;
    if (version > migrations.length) {
      throw new Failure(
        'newer_database',
        `${file} is from a newer Deckhand (format ${version}; this one reads up to ${migrations.length}). Upgrade Deckhand; the file was left as it is.`,
      );
    }
    const suspectFile = path.join(path.dirname(file), suspectFileName);
    const isLarge = statSync(file).size > maxCheckedBytes && !existsSync(suspectFile);
    const verdict = isLarge ? 'ok' : (sqlite.pragma('quick_check(1)', { simple: true }) as string);
    rmSync(suspectFile, { force: true });
    if (verdict !== 'ok') throw new Sqlite.SqliteError(verdict, 'SQLITE_CORRUPT');

    sqlite.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
    sqlite.exec('PRAGMA foreign_keys = ON; PRAGMA cache_size = -4000');
    for (const [index, migration] of migrations.entries()) {
      if (index < version) continue;
      sqlite.transaction(() => {
        if (typeof migration === 'string') sqlite.exec(migration);
        else migration(sqlite);
        sqlite.pragma(`user_version = ${index + 1}`);
      })();
    }
    checkContent(sqlite);
    return sqlite;
  } catch (error) {
    sqlite.close();
    throw error;
  }
}

/** `quick_check` sees only the file's structure. These rows grant access, or are needed to start. */
function checkContent(sqlite: Sqlite.Database): void {
  const garbled = sqlite.prepare(
    `SELECT 1 FROM grants
       WHERE kind NOT IN ('own', 'project', 'client', 'everyone')
         OR level NOT IN (SELECT value FROM json_each(?))
     UNION ALL SELECT 1 FROM entries WHERE status = 'applying' AND NOT json_valid(facts)
     UNION ALL SELECT 1 FROM changes
       WHERE entry IN (SELECT id FROM entries WHERE status = 'applying')
         AND NOT (json_valid(before) AND json_valid(after))`,
  );
  const areGrantsIndexed = sqlite.pragma('integrity_check(grants)', { simple: true }) === 'ok';
  if (areGrantsIndexed && !garbled.get(JSON.stringify([...levels, 'none']))) return;
  throw new Sqlite.SqliteError('a record is garbled', 'SQLITE_CORRUPT');
}
