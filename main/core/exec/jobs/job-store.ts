import type { Database } from '../../store/database.ts';
import type { JobRecord } from './job.ts';

export class JobStore {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  save(record: JobRecord): void {
    this.#database
      .sql(
        'INSERT INTO jobs VALUES (@id, @end, @json) ON CONFLICT DO UPDATE SET ended_at = @end, record = @json',
      )
      .run({ id: record.id, end: record.ending?.endedAt ?? null, json: JSON.stringify(record) });
  }

  /** Newest first. */
  all(): JobRecord[] {
    return this.#select('ORDER BY rowid DESC');
  }

  running(): JobRecord[] {
    return this.#select('WHERE ended_at IS NULL');
  }

  byId(id: string): JobRecord | undefined {
    return this.#select('WHERE id = ?', id)[0];
  }

  delete(id: string): void {
    this.#database.sql('DELETE FROM jobs WHERE id = ?').run(id);
  }

  /** Returns the ids of those that were removed. */
  expire(before: number): string[] {
    const sql = 'DELETE FROM jobs WHERE ended_at < ? RETURNING id';
    return this.#database.sql<string>(sql).pluck().all(before);
  }

  #select(rest: string, ...values: string[]): JobRecord[] {
    const rows = this.#database
      .sql<string>(`SELECT record FROM jobs ${rest}`)
      .pluck()
      .all(...values);
    return rows.map((json) => JSON.parse(json) as JobRecord);
  }
}
