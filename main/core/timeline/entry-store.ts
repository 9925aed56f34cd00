import { AgeClock } from '../../platform/age-clock.ts';
import type { Database } from '../store/database.ts';
import type { Entry, EntryFacts, StoredEntry } from './entry.ts';

interface EntryRow {
  id: number;
  ref: string;
  kind: Entry['kind'];
  created_at: number;
  project: string;
  session: string | null;
  status: Entry['status'];
  is_changing: number;
  key: string | null;
  row_bytes: number | null;
  content_bytes: number | null;
  undone_by: string | null;
  replays: number;
  position: number;
  facts: string;
}

export class EntryStore {
  readonly clock = new AgeClock();
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Returns its id. */
  insert(entry: Entry): number {
    const { ref, kind, project, session, status, isChanging, key = null, facts } = entry;
    const keyRoot = keyRootOf(entry);
    // An earlier holder of the key can only be one that has expired.
    if (keyRoot)
      this.#database
        .sql('UPDATE entries SET key_root = NULL WHERE key = ? AND key_root = ?')
        .run(key, keyRoot);
    const { lastInsertRowid } = this.#database
      .sql(
        `INSERT INTO entries
           (ref, kind, created_at, project, session, status, is_changing, key, key_root, position, facts)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM changes), ?)`,
      )
      .run(
        ref,
        kind,
        this.clock.stamp(),
        project,
        session,
        status,
        Number(isChanging),
        key,
        keyRoot,
        JSON.stringify(facts),
      );
    return Number(lastInsertRowid);
  }

  update(entry: Entry): void {
    const { ref, status, isChanging, facts } = entry;
    this.#database
      .sql('UPDATE entries SET status = ?, is_changing = ?, key_root = ?, facts = ? WHERE ref = ?')
      .run(status, Number(isChanging), keyRootOf(entry), JSON.stringify(facts), ref);
  }

  /** Stores which entries an undo or a rewind has left undone. */
  markUndone({ ref, facts }: Entry): void {
    const mark = this.#database.sql('UPDATE entries SET undone_by = ? WHERE ref = ?');
    for (const [each, isUndone] of Object.entries(facts.undone ?? {}))
      mark.run(isUndone ? ref : null, each);
  }

  byRef(ref: string): StoredEntry | undefined {
    return this.select('ref = ?', ref)[0];
  }

  byId(id: number): StoredEntry | undefined {
    return this.select('id = ?', id)[0];
  }

  select<Facts extends EntryFacts = EntryFacts>(
    condition: string,
    ...values: unknown[]
  ): StoredEntry<Facts>[] {
    return this.#database
      .sql<EntryRow>(`SELECT * FROM entries WHERE ${condition}`)
      .all(...values)
      .map((row) => ({
        id: row.id,
        ref: row.ref,
        kind: row.kind,
        createdAt: row.created_at,
        project: row.project,
        session: row.session,
        status: row.status,
        isChanging: row.is_changing === 1,
        key: row.key ?? undefined,
        facts: JSON.parse(row.facts) as Facts,
        position: row.position,
        hasRows: row.row_bytes !== null,
        hasContent: row.content_bytes !== null,
        undoneBy: row.undone_by,
        replays: row.replays,
      }));
  }

  /** Newest first. Spelled so that the partial index applies. */
  unfinished<Facts extends EntryFacts>(status: 'applying' | 'running'): StoredEntry<Facts>[] {
    return this.select("status IN ('applying', 'running') AND status = ? ORDER BY id DESC", status);
  }
}

/** A batch that changed nothing because it failed can be sent again under its key. */
function keyRootOf({ key, status, facts }: Entry): string | null {
  return key === undefined || status === 'preflight_failed' || status === 'rolled_back'
    ? null
    : facts.root;
}
