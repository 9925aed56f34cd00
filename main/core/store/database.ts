import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { levels } from '../../contract/access.ts';
import { errorCode, Failure } from '../../platform/errors.ts';
import { quarantine } from './damaged.ts';
import { migrations } from './migrations/all.ts';

const fileName = 'deckhand.db';
export const undoFolderName = 'undo';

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
        [`${fileName}-wal`, `${fileName}-shm`, undoFolderName, fileName],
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

  close(): void {
    this.#sqlite.close();
  }
}

function openMigrated(file: string): Sqlite.Database {
  const sqlite = new Sqlite(file);
  try {
    const version = sqlite.pragma('user_version', { simple: true }) as number;
    if (version > migrations.length) {
      throw new Failure(
        'newer_database',
        `${file} is from a newer Deckhand (format ${version}; this one reads up to ${migrations.length}). Upgrade Deckhand; the file was left as it is.`,
      );
    }
    const verdict = sqlite.pragma('quick_check(1)', { simple: true }) as string;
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
     UNION ALL SELECT 1 FROM batches WHERE status = 'applying' AND NOT json_valid(facts)
     UNION ALL SELECT 1 FROM changes
       WHERE batch IN (SELECT id FROM batches WHERE status = 'applying')
         AND NOT (json_valid(before) AND json_valid(after))`,
  );
  const areGrantsIndexed = sqlite.pragma('integrity_check(grants)', { simple: true }) === 'ok';
  if (areGrantsIndexed && !garbled.get(JSON.stringify([...levels, 'none']))) return;
  throw new Sqlite.SqliteError('a record is garbled', 'SQLITE_CORRUPT');
}
