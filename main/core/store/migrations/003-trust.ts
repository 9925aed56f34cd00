export const trust = `
  -- A refusal does not replace what was trusted, so that a diff can still be shown.
  CREATE TABLE trust (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('trusted', 'refused')),
    hash TEXT NOT NULL,
    transport TEXT NOT NULL,
    definition TEXT NOT NULL,
    PRIMARY KEY (project, name, verdict)
  ) STRICT;

  CREATE TABLE failed_servers (key TEXT PRIMARY KEY) STRICT
`;
