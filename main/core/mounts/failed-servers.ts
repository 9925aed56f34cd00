import type { Database } from '../store/database.ts';

/** The servers that failed last time, for which no client should wait again. */
export class FailedServers {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  has(key: string): boolean {
    return this.#database.sql('SELECT 1 FROM failed_servers WHERE key = ?').get(key) !== undefined;
  }

  /** Only a hint, so a full disk must not come between a client and its server. */
  set(key: string, hasFailed: boolean): void {
    const change = hasFailed
      ? 'INSERT INTO failed_servers VALUES (?)'
      : 'DELETE FROM failed_servers WHERE key = ?';
    try {
      if (this.has(key) !== hasFailed) this.#database.sql(change).run(key);
    } catch (error) {
      console.error('Cannot note how a server started:', error);
    }
  }
}
