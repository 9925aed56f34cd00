import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Database } from '../../store/database.ts';
import type { Row } from './batch.ts';

const rowsPerTurn = 2000;

export interface RowFilter {
  step_ids?: string[] | undefined;
  operations?: string[] | undefined;
  states?: string[] | undefined;
  queries?: string[] | undefined;
  path_prefix?: string | undefined;
}

export const filteredRows = `
  FROM result_rows WHERE batch = @batch
    AND (@step_ids IS NULL OR step_id IN (SELECT value FROM json_each(@step_ids)))
    AND (@operations IS NULL OR operation IN (SELECT value FROM json_each(@operations)))
    AND (@states IS NULL OR state IN (SELECT value FROM json_each(@states)))
    AND (@queries IS NULL OR query IN (SELECT value FROM json_each(@queries)))
    AND (@prefix IS NULL OR substr(path, 1, length(@prefix)) = @prefix)`;

/** The result rows of batches, for paging. */
export class RowStore {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /**
   * Stores the rows a slice at a time, so that other clients are served meanwhile. `finish` runs in
   * the last slice's transaction. Few rows take one transaction, which ends before this returns.
   */
  async save(batch: number, rows: Row[], finish?: () => void): Promise<void> {
    let start = 0;
    for (; rows.length - start > rowsPerTurn; start += rowsPerTurn) {
      const first = start;
      this.#database.transaction(() =>
        this.append(batch, rows.slice(first, first + rowsPerTurn), first),
      );
      await nextTurn();
    }
    this.#database.transaction(() => {
      this.append(batch, rows.slice(start), start);
      finish?.();
    });
  }

  append(batch: number, rows: Row[], firstPosition = 0): void {
    const insert = this.#database.sql('INSERT INTO result_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?)');
    let bytes = 0;
    for (const [index, row] of rows.entries()) {
      const body = JSON.stringify(row);
      const { step_id: stepId, operation, state, query = null, path = null } = row;
      insert.run(batch, firstPosition + index, stepId, operation, state, query, path, body);
      bytes += Buffer.byteLength(body);
    }
    this.#database
      .sql('UPDATE entries SET row_bytes = coalesce(row_bytes, 0) + ? WHERE id = ?')
      .run(bytes, batch);
  }

  count(batch: number, filter: RowFilter): number {
    const statement = this.#database.sql<{ total: number }>(
      `SELECT count(*) AS total ${filteredRows}`,
    );
    return statement.get(bind(batch, filter))?.total ?? 0;
  }

  /** Each row is loaded only when it is asked for. */
  *read(batch: number, filter: RowFilter, offset: number, limit: number): Generator<Row> {
    const statement = this.#database.sql<{ body: string }>(
      `SELECT body ${filteredRows} ORDER BY position LIMIT @limit OFFSET @offset`,
    );
    for (const { body } of statement.iterate({ ...bind(batch, filter), offset, limit })) {
      yield JSON.parse(body) as Row;
    }
  }

  release(batch: number): void {
    this.#database.transaction(() => {
      this.#database.sql('DELETE FROM result_rows WHERE batch = ?').run(batch);
      this.#database.sql('UPDATE entries SET row_bytes = NULL WHERE id = ?').run(batch);
    });
  }
}

function bind(batch: number, filter: RowFilter): Record<string, unknown> {
  const list = (values: string[] | undefined): string | null =>
    values?.length ? JSON.stringify(values) : null;
  return {
    batch,
    step_ids: list(filter.step_ids),
    operations: list(filter.operations),
    states: list(filter.states),
    queries: list(filter.queries),
    prefix: filter.path_prefix ?? null,
  };
}
