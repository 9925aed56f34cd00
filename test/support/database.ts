import path from 'node:path';
import Sqlite from 'better-sqlite3';

/** Opens a world's database beside its host, if it has one. */
export function inDatabase({ state }, work, options = {}) {
  const sqlite = new Sqlite(path.join(state, 'deckhand.db'), options);
  try {
    return work(sqlite);
  } finally {
    sqlite.close();
  }
}
