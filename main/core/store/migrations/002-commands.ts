export const commands = `
CREATE TABLE jobs (
  id TEXT PRIMARY KEY,
  ended_at INTEGER,
  record TEXT NOT NULL
) STRICT;
CREATE INDEX jobs_by_end ON jobs (ended_at);

CREATE TABLE locks (
  name TEXT PRIMARY KEY,
  record TEXT NOT NULL
) STRICT;

CREATE TABLE screenshot_answers (
  client TEXT PRIMARY KEY,
  state TEXT NOT NULL
) STRICT;

CREATE TABLE commands (
  id INTEGER PRIMARY KEY,
  started_at INTEGER NOT NULL,
  tool TEXT NOT NULL,
  client TEXT NOT NULL,
  command TEXT NOT NULL,
  cwd TEXT NOT NULL,
  job_id TEXT,
  exit_code INTEGER,
  duration_ms INTEGER
) STRICT;
CREATE INDEX commands_by_start ON commands (started_at);
CREATE UNIQUE INDEX commands_by_job ON commands (job_id) WHERE job_id IS NOT NULL`;
