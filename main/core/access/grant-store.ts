import type { Grant } from '../../contract/access.ts';
import type { Database } from '../store/database.ts';
import type { Caller } from './caller.ts';
import { sortGrants } from './effective-level.ts';
import type { HostEvents } from './events.ts';
import { Reach } from './reach.ts';

/** The grants, and each connection's reach under them. */
export class GrantStore {
  readonly #database: Database;
  readonly #events: HostEvents;
  #reaches = new WeakMap<Caller, Reach>();
  #grants: readonly Grant[];

  constructor(database: Database, events: HostEvents) {
    this.#database = database;
    this.#events = events;
    this.#grants = sortGrants(database.sql<Grant>('SELECT * FROM grants').all());
  }

  /** Sorted. A change makes a new array. */
  get all(): readonly Grant[] {
    return this.#grants;
  }

  /** Those in which somebody has access, outermost first. */
  get folders(): string[] {
    const granted = this.#grants.filter(({ level }) => level !== 'none');
    return [...new Set(granted.map(({ folder }) => folder))];
  }

  reachOf(caller: Caller): Reach {
    let reach = this.#reaches.get(caller);
    if (!reach) this.#reaches.set(caller, (reach = new Reach(this.#grants, caller)));
    return reach;
  }

  /** `alsoStore` runs in the same transaction. */
  replace(grants: readonly Grant[], alsoStore?: () => void): void {
    const insert = this.#database.sql('INSERT INTO grants VALUES (@folder, @kind, @name, @level)');
    this.#database.transaction(() => {
      this.#database.sql('DELETE FROM grants').run();
      for (const grant of grants) insert.run(grant);
      alsoStore?.();
    });
    this.#grants = sortGrants(grants);
    this.#reaches = new WeakMap();
    this.#events.emit('roots');
  }
}
