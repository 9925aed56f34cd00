import { covers, type Grant, type Refusal, type Scope } from '../../contract/access.ts';
import { isInside } from '../../platform/paths.ts';
import type { Database } from '../store/database.ts';
import type { HostEvents } from './events.ts';

/** The requests for folders that the user refused, so that agents do not ask again. */
export class Refusals {
  readonly #database: Database;
  readonly #events: HostEvents;

  constructor(database: Database, events: HostEvents) {
    this.#database = database;
    this.#events = events;
  }

  list(): Refusal[] {
    return this.#database.sql<Refusal>('SELECT folder, scope, level FROM refusals').all();
  }

  /** A refusal covers the folders inside its own, or an agent could ask for them one by one. */
  find({ folder, scope, level }: Refusal): Refusal | undefined {
    return this.list().find(
      (refusal) =>
        refusal.scope === scope &&
        covers(level, refusal.level) &&
        (refusal.folder && folder ? isInside(refusal.folder, folder) : refusal.folder === folder),
    );
  }

  add({ folder, scope, level }: Refusal): void {
    if (this.find({ folder, scope, level })) return;
    this.#database.transaction(() => {
      this.#delete({ folder, scope });
      this.#database.sql('INSERT INTO refusals VALUES (?, ?, ?)').run(folder, scope, level);
    });
    this.#events.emit('roots');
  }

  clear(refusal: Omit<Refusal, 'level'>): void {
    this.#delete(refusal);
    this.#events.emit('roots');
  }

  /** Forgets those that the grant contradicts: same folder, same grantee, and no higher level. */
  clearOverruled({ folder, kind, name, level }: Grant): void {
    const isGrantee = (scope: Scope): boolean =>
      kind === 'own' ? isInside(name, scope) : name === scope;
    for (const refusal of this.list()) {
      if (refusal.folder === folder && isGrantee(refusal.scope) && covers(level, refusal.level))
        this.#delete(refusal);
    }
  }

  #delete({ folder, scope }: Omit<Refusal, 'level'>): void {
    this.#database.sql('DELETE FROM refusals WHERE folder IS ? AND scope = ?').run(folder, scope);
  }
}
