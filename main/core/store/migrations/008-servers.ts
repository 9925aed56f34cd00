export const servers = `
-- The names of secrets and sign-ins. Their values are in the keychain, in so many parts, or with
-- none in a file. The scope is a project, or empty for all.
CREATE TABLE credentials (
  kind TEXT NOT NULL,
  scope TEXT NOT NULL,
  name TEXT NOT NULL,
  id TEXT NOT NULL,
  parts INTEGER NOT NULL,
  PRIMARY KEY (kind, scope, name)
) STRICT;

-- What this person has switched off: one tool, or with an empty name the whole server.
CREATE TABLE switched_off (
  scope TEXT NOT NULL,
  server TEXT NOT NULL,
  tool TEXT NOT NULL,
  PRIMARY KEY (scope, server, tool)
) STRICT;

CREATE TABLE server_lists (
  key TEXT PRIMARY KEY,
  scope TEXT NOT NULL,
  server TEXT NOT NULL,
  lists TEXT NOT NULL
) STRICT;
`;
