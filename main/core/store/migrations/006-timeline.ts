import type Sqlite from 'better-sqlite3';

const tables = `
CREATE TABLE entries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  ref TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  project TEXT NOT NULL,
  session TEXT,
  status TEXT NOT NULL,
  is_changing INTEGER NOT NULL,
  key TEXT,
  -- The root in which the key is taken, for as long as it is.
  key_root TEXT,
  replays INTEGER NOT NULL DEFAULT 0,
  -- Null once the result rows, or the old and new content, are gone.
  row_bytes INTEGER,
  content_bytes INTEGER,
  undone_by TEXT,
  -- The id of the last change that came before it.
  position INTEGER NOT NULL,
  facts TEXT NOT NULL
) STRICT;

CREATE TABLE new_rows (
  batch INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
  position INTEGER NOT NULL,
  step_id TEXT NOT NULL,
  operation TEXT NOT NULL,
  state TEXT NOT NULL,
  query TEXT,
  path TEXT,
  body TEXT NOT NULL
) STRICT;

CREATE TABLE new_changes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
  path TEXT NOT NULL,
  step_id TEXT,
  operation TEXT,
  is_ignored INTEGER NOT NULL,
  before TEXT NOT NULL,
  after TEXT NOT NULL
) STRICT;

-- A file in the content folder. "size" is before compression, and "stored_size" after it.
CREATE TABLE packs (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  is_compressed INTEGER NOT NULL,
  size INTEGER NOT NULL,
  stored_size INTEGER NOT NULL
) STRICT;

CREATE TABLE contents (
  hash BLOB PRIMARY KEY,
  pack INTEGER NOT NULL,
  offset INTEGER NOT NULL,
  size INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE snapshots (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  root TEXT NOT NULL UNIQUE,
  -- The id of the last entry before the first capture was complete. Null until it is.
  complete_after INTEGER,
  seen_at INTEGER NOT NULL
) STRICT;

CREATE TABLE snapshot_files (
  snapshot INTEGER NOT NULL,
  folder TEXT NOT NULL,
  name TEXT NOT NULL,
  stamp INTEGER NOT NULL,
  inode REAL NOT NULL,
  version TEXT NOT NULL,
  PRIMARY KEY (snapshot, folder, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE unrecorded_roots (root TEXT PRIMARY KEY) STRICT;
`;

/** Batches keep their order whatever the clock did, and commands go between them by time. */
const copyEntries = `
CREATE TEMP TABLE numbers AS
  SELECT row_number() OVER (ORDER BY at, is_batch DESC, old) AS id, is_batch, old FROM (
    SELECT max(created_at) OVER (ORDER BY id) AS at, 1 AS is_batch, id AS old FROM batches
    UNION ALL SELECT started_at, 0, id FROM commands);
CREATE INDEX temp.numbers_by_old ON numbers (is_batch, old);

INSERT INTO entries
  SELECT numbers.id, ref, 'batch', created_at, facts ->> 'root', NULL, status, is_changing, key,
    iif(holds_key, facts ->> 'root', NULL), replays, row_bytes, undo_bytes, undone_by, 0, facts
  FROM batches JOIN numbers ON is_batch AND old = batches.id WHERE json_valid(facts);
INSERT INTO entries (id, ref, kind, created_at, project, status, is_changing, position, facts)
  SELECT numbers.id, lower(hex(randomblob(8))), 'command', started_at, cwd,
    CASE WHEN exit_code IS NULL THEN 'running' WHEN exit_code = 0 THEN 'completed'
      WHEN exit_code = -1 THEN 'killed' ELSE 'failed' END,
    1, 0,
    json_object('tool', tool, 'client', client, 'root', cwd, 'demands', json_object(cwd, 'read'),
      'command', command, 'jobId', job_id, 'exitCode', exit_code, 'elapsedMs', duration_ms)
  FROM commands JOIN numbers ON is_batch = 0 AND old = commands.id;

DELETE FROM numbers WHERE id NOT IN (SELECT id FROM entries);
INSERT INTO new_rows
  SELECT id, position, step_id, operation, state, query, path, body
  FROM result_rows JOIN numbers ON is_batch = 1 AND old = batch;
INSERT INTO new_changes
  SELECT NULL, id, path, step_id, operation, 0, before, after
  FROM changes JOIN numbers ON is_batch = 1 AND old = batch ORDER BY id, position;

DROP TABLE numbers;
DROP TABLE result_rows;
DROP TABLE changes;
DROP TABLE batches;
DROP TABLE commands;
ALTER TABLE new_rows RENAME TO result_rows;
ALTER TABLE new_changes RENAME TO changes;

CREATE UNIQUE INDEX entries_by_key ON entries (key, key_root) WHERE key_root IS NOT NULL;
CREATE INDEX entries_unfinished ON entries (status) WHERE status IN ('applying', 'running');
CREATE INDEX entries_with_rows ON entries (id, row_bytes, created_at) WHERE row_bytes IS NOT NULL;
CREATE INDEX entries_with_content ON entries (project, id, content_bytes, created_at)
  WHERE content_bytes IS NOT NULL;
CREATE INDEX entries_by_age ON entries (is_changing, created_at);
CREATE INDEX entries_changing ON entries (id) WHERE is_changing;
CREATE INDEX entries_by_session ON entries (session, id) WHERE is_changing;
CREATE INDEX entries_by_project ON entries (project) WHERE is_changing;
CREATE INDEX result_rows_filters
  ON result_rows (batch, position, step_id, operation, state, query, path);
CREATE INDEX changes_by_entry ON changes (entry);
CREATE INDEX changes_by_path ON changes (path);

UPDATE entries SET position = coalesce(
  (SELECT id FROM changes WHERE entry < entries.id ORDER BY entry DESC, id DESC LIMIT 1), 0);

-- Each batch's undo file becomes a pack as it is.
INSERT INTO packs
  SELECT NULL, ref, 0, content_bytes, content_bytes FROM entries WHERE content_bytes IS NOT NULL;
INSERT OR IGNORE INTO contents
  SELECT unhex(version ->> 'sha256'), packs.id, version ->> 'offset', version ->> 'size'
  FROM (SELECT entry, before AS version FROM changes UNION ALL SELECT entry, after FROM changes)
    JOIN entries ON entries.id = entry JOIN packs ON name = ref
  WHERE CASE WHEN json_valid(version) THEN version ->> 'kind' = 'file' END
  ORDER BY status = 'applying';
`;

/** Batches and commands become entries of one timeline, and undo data goes into the content store. */
export function timeline(sqlite: Sqlite.Database): void {
  sqlite.exec(tables + copyEntries);

  // Whether a batch stood undone used to be found by following the chain of its undos.
  const undone = sqlite
    .prepare<[], { ref: string; by: string }>(
      `SELECT target.ref, undo.ref AS by FROM entries AS target
       JOIN entries AS undo ON undo.ref = target.undone_by ORDER BY undo.id`,
    )
    .all();
  const mark = sqlite.prepare('UPDATE entries SET undone_by = ? WHERE ref = ?');
  const note = sqlite.prepare(
    "UPDATE entries SET facts = json_set(facts, '$.undone', json(?)) WHERE ref = ?",
  );
  const effects = new Map<string, Record<string, boolean>>();
  for (const { ref, by } of undone) {
    const effect = { ...effects.get(by), [ref]: true };
    for (const [earlier, isUndone] of Object.entries(effects.get(ref) ?? {}))
      effect[earlier] = !isUndone;
    effects.set(by, effect);
    for (const [each, isUndone] of Object.entries(effect)) mark.run(isUndone ? by : null, each);
    note.run(JSON.stringify(effect), by);
  }
}
