import { type Level, levelSchema, type Refusal, type Root } from '../../contract/access.ts';
import type { Changes } from '../changes.ts';
import type { Database } from '../store/database.ts';
import { isInside } from './paths.ts';

interface RootRow {
  path: string;
  level: Level;
  shared: number;
  scopes: string;
}

/** What the person approved and refused. */
export class RootStore {
  readonly #database: Database;
  readonly #changes: Changes;
  #roots: readonly Root[];

  constructor(database: Database, changes: Changes) {
    this.#database = database;
    this.#changes = changes;
    this.#roots = this.#load();
  }

  /** Every folder comes before the folders inside it. A change makes a new array. */
  get all(): readonly Root[] {
    return this.#roots;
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
    this.#changes.emit('roots');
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
