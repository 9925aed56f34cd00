import type { TrustState } from '../../contract/control/projects.ts';
import { withRepository } from '../access/project.ts';
import type { Database } from '../store/database.ts';
import type { ManifestEntry } from './manifest/parse-manifest.ts';

export type Verdict = 'trusted' | 'refused';

export interface TrustStatus {
  trust: TrustState;
  /** The definition that was trusted, if it is not the present one. */
  trustedBefore?: string | undefined;
}

interface TrustRow {
  verdict: Verdict;
  hash: string;
  definition: string;
}

/** What the user said about each project's entries. */
export class TrustStore {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** A worktree's own answer comes before its repository's. Only the user writes user entries. */
  trustStatus(project: string | null, entry: ManifestEntry): TrustStatus {
    if (project === null) return { trust: 'trusted' };
    const select = this.#database.sql<TrustRow>(
      'SELECT * FROM trust WHERE project = ? AND name = ?',
    );
    const rows = withRepository(project).flatMap((folder) => select.all(folder, entry.name));
    const verdict = rows.find(({ hash }) => hash === entry.hash)?.verdict;
    if (verdict === 'trusted') return { trust: verdict };
    const earlier = rows.find((row) => row.verdict === 'trusted' && row.hash !== entry.hash);
    return { trust: verdict ?? (earlier ? 'changed' : 'new'), trustedBefore: earlier?.definition };
  }

  record(project: string, entry: ManifestEntry, verdict: Verdict): void {
    const { name, hash, definition, config } = entry;
    this.#database.transaction(() => {
      this.#database
        .sql('DELETE FROM trust WHERE project = ? AND name = ? AND hash = ?')
        .run(project, name, hash);
      this.#database
        .sql('REPLACE INTO trust VALUES (?, ?, ?, ?, ?, ?)')
        .run(project, name, verdict, hash, config?.transport ?? '', definition);
    });
  }

  /** Also in the repository, or a worktree would at once inherit the trust again. */
  forget(project: string, name: string): void {
    const remove = this.#database.sql('DELETE FROM trust WHERE project = ? AND name = ?');
    this.#database.erase(() =>
      withRepository(project).forEach((folder) => remove.run(folder, name)),
    );
  }

  /** What was stored of an entry may hold its token, so it goes with the entry. */
  forgetAllBut(project: string, names: string[]): void {
    const stored = this.#database
      .sql<string>('SELECT name FROM trust WHERE project = ?')
      .pluck()
      .all(project);
    const gone = stored.filter((name) => !names.includes(name));
    const remove = this.#database.sql('DELETE FROM trust WHERE project = ? AND name = ?');
    if (gone.length > 0)
      this.#database.erase(() => gone.forEach((name) => remove.run(project, name)));
  }

  forgetAddresses(project: string): void {
    this.#database
      .sql("DELETE FROM trust WHERE project = ? AND transport = 'http' AND verdict = 'trusted'")
      .run(project);
  }

  projects(): string[] {
    return this.#database.sql<string>('SELECT DISTINCT project FROM trust').pluck().all();
  }
}
