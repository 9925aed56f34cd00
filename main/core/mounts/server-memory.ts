import type { ServerSummary } from '../../contract/control/projects.ts';
import type { Listing, ListKind } from '../../mcp/client/listings.ts';
import type { ServerInfo } from '../../mcp/client/session.ts';
import type { Database } from '../store/database.ts';
import { scopeOfProject, serverKey, type ServerName } from './credentials/server-name.ts';

/** One for each kind of client and working folder. */
const listsPerServer = 12;

export type Lists = Partial<Record<ListKind, Listing[]>> & { info: ServerInfo };

/** What is known of servers from earlier connections, and what this person has switched off. */
export class ServerMemory {
  readonly #database: Database;
  readonly #lastSeen = new Map<string, { hash: string; summary: ServerSummary }>();

  constructor(database: Database) {
    this.#database = database;
  }

  /** No client waits for a server that failed last time. */
  hasFailed(key: string): boolean {
    return this.#database.sql('SELECT 1 FROM failed_servers WHERE key = ?').get(key) !== undefined;
  }

  setFailed(key: string, hasFailed: boolean): void {
    const change = hasFailed
      ? 'INSERT INTO failed_servers VALUES (?)'
      : 'DELETE FROM failed_servers WHERE key = ?';
    this.#storeHint(() => this.hasFailed(key) !== hasFailed && this.#database.sql(change).run(key));
  }

  listsOf(key: string): Lists | undefined {
    const json = this.#database
      .sql<string>('SELECT lists FROM server_lists WHERE key = ?')
      .pluck()
      .get(key);
    return json === undefined ? undefined : (JSON.parse(json) as Lists);
  }

  rememberLists(key: string, { project, name }: ServerName, lists: Lists): void {
    const scope = scopeOfProject(project);
    const trim = `DELETE FROM server_lists WHERE rowid IN
      (SELECT rowid FROM server_lists WHERE scope = ? AND server = ? ORDER BY rowid DESC LIMIT -1 OFFSET ${listsPerServer})`;
    this.#storeHint(() =>
      this.#database.transactionWithoutSync(() => {
        this.#database
          .sql('REPLACE INTO server_lists VALUES (?, ?, ?, ?)')
          .run(key, scope, name, JSON.stringify(lists));
        this.#database.sql(trim).run(scope, name);
      }),
    );
  }

  /** How this version of an entry fared with the last client that tried it. */
  lastSeen(server: ServerName, hash: string): ServerSummary | undefined {
    const seen = this.#lastSeen.get(serverKey(server));
    return seen?.hash === hash ? seen.summary : undefined;
  }

  noteSeen(server: ServerName, hash: string, summary: ServerSummary | undefined): void {
    if (summary) this.#lastSeen.set(serverKey(server), { hash, summary });
    else this.#lastSeen.delete(serverKey(server));
  }

  /** The names of its tools that are off. An empty one stands for the whole server. */
  switchedOff({ project, name }: ServerName): string[] {
    const select = this.#database.sql<string>(
      'SELECT tool FROM switched_off WHERE scope = ? AND server = ?',
    );
    return select.pluck().all(scopeOfProject(project), name);
  }

  setOff({ project, name }: ServerName, tool: string, isOff: boolean): void {
    const change = isOff
      ? 'REPLACE INTO switched_off VALUES (?, ?, ?)'
      : 'DELETE FROM switched_off WHERE scope = ? AND server = ? AND tool = ?';
    this.#database.sql(change).run(scopeOfProject(project), name, tool);
  }

  forget(server: ServerName): void {
    this.#lastSeen.delete(serverKey(server));
    for (const table of ['switched_off', 'server_lists'])
      this.#database
        .sql(`DELETE FROM ${table} WHERE scope = ? AND server = ?`)
        .run(scopeOfProject(server.project), server.name);
  }

  /** A full disk must not come between a client and its server. */
  #storeHint(store: () => unknown): void {
    try {
      store();
    } catch (error) {
      console.error('Cannot note how a server started:', error);
    }
  }
}
