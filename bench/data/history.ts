import { join } from 'node:path';
import Sqlite from 'better-sqlite3';

/** Copies a stopped host's first batch until there are `count`, which is quicker than running them. */
export function fillHistory(stateFolder: string, count: number): void {
  const sqlite = new Sqlite(join(stateFolder, 'deckhand.db'));
  sqlite.exec(`
    CREATE TEMP TABLE copies AS
      WITH RECURSIVE ids (id) AS (SELECT max(id) + 1 FROM entries UNION ALL SELECT id + 1 FROM ids WHERE id < ${count})
      SELECT id FROM ids;
    INSERT INTO entries (id, ref, kind, created_at, project, session, status, is_changing, key, position, facts)
      SELECT copies.id, printf('%016x', copies.id), kind, created_at, project, copies.id / 40, status,
        is_changing, 'key-' || copies.id, 0, facts
      FROM copies, entries WHERE entries.id = 1;
    INSERT INTO changes (entry, path, step_id, operation, is_ignored, before, after)
      SELECT copies.id, path || copies.id, step_id, operation, 0, before, after
      FROM copies, changes WHERE entry = 1;
  `);
  sqlite.close();
}
