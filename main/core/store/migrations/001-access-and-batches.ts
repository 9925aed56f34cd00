export const accessAndBatches = `
CREATE TABLE roots (
  path TEXT PRIMARY KEY,
  level TEXT NOT NULL,
  shared INTEGER NOT NULL,
  scopes TEXT NOT NULL
) STRICT;

CREATE TABLE refusals (
  folder TEXT,
  scope TEXT NOT NULL
) STRICT;

-- Has its one row while agents are paused.
CREATE TABLE pause (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  reason TEXT NOT NULL
) STRICT;

CREATE TABLE batches (
  id INTEGER PRIMARY KEY,
  ref TEXT NOT NULL UNIQUE,
  created_at INTEGER NOT NULL,
  status TEXT NOT NULL,
  is_changing INTEGER NOT NULL,
  key TEXT,
  holds_key INTEGER NOT NULL,
  replays INTEGER NOT NULL DEFAULT 0,
  -- Null once the rows, or the undo data, are gone.
  row_bytes INTEGER,
  undo_bytes INTEGER,
  undone_by TEXT,
  facts TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX batches_by_key ON batches (key) WHERE holds_key;
CREATE INDEX batches_applying ON batches (id) WHERE status = 'applying';
CREATE INDEX batches_with_rows ON batches (id, row_bytes, created_at) WHERE row_bytes IS NOT NULL;
CREATE INDEX batches_with_undo ON batches (id, undo_bytes, created_at) WHERE undo_bytes IS NOT NULL;
CREATE INDEX batches_by_age ON batches (is_changing, created_at);

CREATE TABLE result_rows (
  batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
  position INTEGER NOT NULL,
  step_id TEXT NOT NULL,
  operation TEXT NOT NULL,
  state TEXT NOT NULL,
  query TEXT,
  path TEXT,
  body TEXT NOT NULL
) STRICT;
CREATE INDEX result_rows_filters
  ON result_rows (batch, position, step_id, operation, state, query, path);

CREATE TABLE changes (
  batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
  position INTEGER NOT NULL,
  path TEXT NOT NULL,
  step_id TEXT NOT NULL,
  operation TEXT NOT NULL,
  before TEXT NOT NULL,
  after TEXT NOT NULL,
  PRIMARY KEY (batch, position)
) STRICT, WITHOUT ROWID;
`;
