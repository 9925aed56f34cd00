import { levelSchema, type Level, type Refusal, type Root } from '../../contract/access.ts';
import { isInside } from '../../platform/paths.ts';
import type { Database } from '../store/database.ts';
import type { Caller } from './caller.ts';
import type { HostEvents } from './events.ts';
import { Reach } from './reach.ts';

interface RootRow {
  path: string;
  level: Level;
  shared: number;
  scopes: string;
}

/** What the person approved and refused. */
export class RootStore {
  readonly #database: Database;
  readonly #events: HostEvents;
  readonly #reaches = new WeakMap<Caller, Reach>();
  #roots: readonly Root[];

  constructor(database: Database, events: HostEvents) {
    this.#database = database;
    this.#events = events;
    this.#roots = this.#load();
  }

  /** Every folder comes before the folders inside it. A change makes a new array. */
  get all(): readonly Root[] {
    return this.#roots;
  }

  reachOf(caller: Caller): Reach {
    let reach = this.#reaches.get(caller);
    if (reach?.approved !== this.#roots)
      this.#reaches.set(caller, (reach = new Reach(this.#roots, caller)));
    return reach;
  }

  find(folder: string): Root | undefined {
    return this.#roots.find((root) => root.path === folder);
  }

  save(root: Root): void {
    this.#change(() => {
      this.#database
        .sql('REPLACE INTO roots (path, level, shared, scopes) VALUES (?, ?, ?, ?)')
        .run(root.path, root.level, Number(root.shared), JSON.stringify(root.scopes));
      this.#database.sql('DELETE FROM refusals WHERE folder = ?').run(root.path);
    });
  }

  /** Forgets the folder's approval and its refusals. False if it had neither. */
  forget(folder: string): boolean {
    return this.#change(() => {
      const roots = this.#database.sql('DELETE FROM roots WHERE path = ?').run(folder);
      const refusals = this.#database.sql('DELETE FROM refusals WHERE folder = ?').run(folder);
      return roots.changes + refusals.changes > 0;
    });
  }

  refusals(): Refusal[] {
    return this.#database.sql<Refusal>('SELECT DISTINCT folder, scope FROM refusals').all();
  }

  /** A refusal covers the folders inside it, or an agent could ask for them one by one. */
  isRefused({ folder, scope }: Refusal): boolean {
    return this.refusals().some(
      (refusal) =>
        refusal.scope === scope &&
        (refusal.folder && folder ? isInside(refusal.folder, folder) : refusal.folder === folder),
    );
  }

  refuse({ folder, scope }: Refusal): void {
    this.#change(() => this.#database.sql('INSERT INTO refusals VALUES (?, ?)').run(folder, scope));
  }

  clearRefusal({ folder, scope }: Refusal): void {
    const remove = this.#database.sql('DELETE FROM refusals WHERE folder IS ? AND scope = ?');
    this.#change(() => remove.run(folder, scope));
  }

  #change<Result>(work: () => Result): Result {
    const result = this.#database.transaction(work);
    this.#roots = this.#load();
    this.#events.emit('roots');
    return result;
  }

  #load(): Root[] {
    return this.#database
      .sql<RootRow>('SELECT * FROM roots ORDER BY path')
      .all()
      .map((row) => ({
        path: row.path,
        level: levelSchema.parse(row.level),
        shared: row.shared === 1,
        scopes: JSON.parse(row.scopes) as string[],
      }));
  }
}
