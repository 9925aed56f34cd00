import type Sqlite from 'better-sqlite3';
import { accessAndBatches } from './001-access-and-batches.ts';
import { commands } from './002-commands.ts';
import { trust } from './003-trust.ts';
import { history } from './004-history.ts';
import { grants } from './005-grants.ts';
import { timeline } from './006-timeline.ts';
import { sandbox } from './007-sandbox.ts';
import { servers } from './008-servers.ts';

type Migration = string | ((sqlite: Sqlite.Database) => void);

/** Migration N takes the database to version N. A released one never changes. */
export const migrations: Migration[] = [
  accessAndBatches,
  commands,
  trust,
  history,
  grants,
  timeline,
  sandbox,
  servers,
];
