import { accessAndBatches } from './001-access-and-batches.ts';
import { commands } from './002-commands.ts';
import { trust } from './003-trust.ts';
import { history } from './004-history.ts';

/** Migration N takes the database to version N. A released one never changes. */
export const migrations: string[] = [accessAndBatches, commands, trust, history];
