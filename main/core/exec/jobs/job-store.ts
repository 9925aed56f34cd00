import { readdirSync } from 'node:fs';
import path from 'node:path';
import { tryReadJson } from '../../../platform/json.ts';
import { isFolder } from '../../../platform/paths.ts';
import type { Database } from '../../store/database.ts';
import { jobFiles } from './job-files.ts';
import type { JobRecord } from './job.ts';

export class JobStore {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  save(record: JobRecord): void {
    const upsert = this.#database.sql(
      'INSERT INTO jobs VALUES (@id, @end, @json) ON CONFLICT DO UPDATE SET ended_at = @end, record = @json',
    );
    const row = {
      id: record.id,
      end: record.ending?.endedAt ?? null,
      json: JSON.stringify(record),
    };
    // A power cut ends the job too, and its folder has the same.
    this.#database.transactionWithoutSync(() => upsert.run(row));
  }

  /** Adds the jobs that have a folder and no row, as after the database was damaged. */
  recover(jobsFolder: string): void {
    const known = new Set(this.#database.sql<string>('SELECT id FROM jobs').pluck().all());
    for (const id of isFolder(jobsFolder) ? readdirSync(jobsFolder) : []) {
      const record =
        !known.has(id) &&
        (tryReadJson(jobFiles(path.join(jobsFolder, id), false).record) as JobRecord | undefined);
      if (record) this.save({ ...record, isRecovered: true });
    }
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
