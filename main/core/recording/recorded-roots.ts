import { covers } from '../../contract/access.ts';
import { isInside, outermost } from '../../platform/paths.ts';
import type { Caller } from '../access/caller.ts';
import type { GrantStore } from '../access/grant-store.ts';
import { isTooBroad } from '../access/project.ts';
import type { Database } from '../store/database.ts';

/** Which folders are recorded for a connection. */
export class RecordedRoots {
  /** Why each root that is past the limits is not recorded. */
  readonly tooLarge = new Map<string, string>();
  readonly #database: Database;
  readonly #grants: GrantStore;
  readonly #switchedOff: Set<string>;
  readonly #isTooBroad = new Map<string, boolean>();

  constructor(database: Database, grants: GrantStore) {
    this.#database = database;
    this.#grants = grants;
    this.#switchedOff = new Set(
      database.sql<string>('SELECT root FROM unrecorded_roots').pluck().all(),
    );
  }

  /** One for each folder that the connection may write in, also those that are too large. */
  of(caller: Caller): string[] {
    const reach = this.#grants.reachOf(caller);
    const writable = outermost(
      reach.boundaries.filter((folder) => reach.hasLevel(folder, 'write')),
    );
    return [...new Set(writable.map((folder) => this.around(folder, caller.project)))].filter(
      (root) => !this.isOff(root),
    );
  }

  /**
   * The outermost writable root around a folder, whoever it is for, so that all connections share
   * one recording. If that is a home folder or too large, the project inside it will do.
   */
  around(folder: string, project?: string): string {
    const granted = this.#grants.all.filter(
      (grant) => covers(grant.level, 'write') && isInside(grant.folder, folder),
    );
    const innermost = project && isInside(folder, project) ? project : folder;
    const candidates = [...granted.map((grant) => grant.folder), folder];
    return candidates.find((each) => !this.problemOf(each)) ?? innermost;
  }

  /** Why it cannot be recorded, if that is known. */
  problemOf(root: string): string | undefined {
    if (!this.#isTooBroad.has(root)) this.#isTooBroad.set(root, isTooBroad(root));
    return this.#isTooBroad.get(root) ? 'it is a home or system folder' : this.tooLarge.get(root);
  }

  isOff(root: string): boolean {
    return this.#switchedOff.has(root);
  }

  setOff(root: string, isOff: boolean): void {
    const change = isOff
      ? 'REPLACE INTO unrecorded_roots VALUES (?)'
      : 'DELETE FROM unrecorded_roots WHERE root = ?';
    this.#database.sql(change).run(root);
    if (isOff) this.#switchedOff.add(root);
    else this.#switchedOff.delete(root);
    this.tooLarge.delete(root);
  }
}
