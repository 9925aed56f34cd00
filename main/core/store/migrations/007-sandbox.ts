export const sandbox = `
-- The scope is a folder, a client with no project, or empty for all.
CREATE TABLE network_rules (
  scope TEXT NOT NULL,
  host TEXT NOT NULL,
  is_allowed INTEGER NOT NULL,
  PRIMARY KEY (scope, host)
) STRICT;

CREATE TABLE held_files (
  path TEXT PRIMARY KEY,
  root TEXT NOT NULL,
  holder TEXT NOT NULL,
  before TEXT NOT NULL,
  after TEXT NOT NULL,
  bytes BLOB,
  diff TEXT NOT NULL
) STRICT;

CREATE TABLE approved_files (
  root TEXT NOT NULL,
  key TEXT NOT NULL,
  PRIMARY KEY (root, key)
) STRICT, WITHOUT ROWID;

-- What was in force in the roots where a sandbox runs, for a host that finds it still running.
CREATE TABLE guarded_roots (root TEXT PRIMARY KEY, state TEXT NOT NULL) STRICT;

-- Files with a secret's name that are none: by their hash, or whatever they hold if it is null.
CREATE TABLE source_files (path TEXT PRIMARY KEY, sha256 TEXT) STRICT;

-- Where a sandboxed command may have written to git's index.
CREATE TABLE sandboxed_roots (root TEXT PRIMARY KEY) STRICT;
`;
