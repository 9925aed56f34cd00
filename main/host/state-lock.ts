import { truncateSync } from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { errorCode } from '../core/failure.ts';

export interface StateLock {
  release(): void;
}

/**
 * The right to a state folder, or undefined if another process has it. It is SQLite's lock on an
 * empty file, because the OS releases that however its holder ends.
 */
export function tryStateLock(stateFolder: string): StateLock | undefined {
  const file = path.join(stateFolder, 'host.lock');
  const sqlite = new Sqlite(file, { timeout: 0 });
  try {
    sqlite.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return { release: () => void sqlite.close() };
  } catch (error) {
    sqlite.close();
    if (errorCode(error) === 'SQLITE_NOTADB') truncateSync(file);
    else if (errorCode(error) !== 'SQLITE_BUSY') throw error;
    return undefined;
  }
}
