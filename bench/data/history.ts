import { join } from 'node:path';
import Sqlite from 'better-sqlite3';

/** Copies a stopped host's first batch until there are `count`, which is quicker than running them. */
export function fillHistory(stateFolder: string, count: number): void {
  const sqlite = new Sqlite(join(stateFolder, 'deckhand.db'));
  sqlite.exec(`
    CREATE TEMP TABLE copies AS
      WITH RECURSIVE ids (id) AS (SELECT max(id) + 1 FROM batches UNION ALL SELECT id + 1 FROM ids WHERE id < ${count})
      SELECT id FROM ids;
    INSERT INTO batches (id, ref, created_at, status, is_changing, key, holds_key, facts)
      SELECT copies.id, printf('%016x', copies.id), created_at, status, is_changing, 'key-' || copies.id, 0, facts
      FROM copies, batches WHERE batches.id = 1;
    INSERT INTO changes (batch, position, path, step_id, operation, before, after)
      SELECT copies.id, position, path || copies.id, step_id, operation, before, after
      FROM copies, changes WHERE batch = 1;
  `);
  sqlite.close();
}
