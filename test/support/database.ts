import path from 'node:path';
import Sqlite from 'better-sqlite3';

/** Opens the database of a world that has no host. */
export function inDatabase({ state }, work, options = {}) {
  const sqlite = new Sqlite(path.join(state, 'deckhand.db'), options);
  try {
    return work(sqlite);
  } finally {
    sqlite.close();
  }
}
