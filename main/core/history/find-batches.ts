import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Database } from '../store/database.ts';

const sliceMs = 5;
/** A search can return many thousands of rows, and is found by its first few. */
const readPathsSearched = 512;

export interface BatchQuery {
  search?: string | undefined;
  status?: string | undefined;
  includeReads?: boolean | undefined;
  before?: number | undefined;
}

/** Every batch gives a row, hit or not, so that the walk can pause anywhere. */
export function walkSql(includeReads: boolean): string {
  const like = String.raw`LIKE @pattern ESCAPE '\'`;
  return `
    SELECT id, ref, CASE
      WHEN @status = 'undone' AND undone_by IS NULL THEN 0
      WHEN @status != 'undone' AND status != @status THEN 0
      WHEN @pattern IS NULL OR ref ${like} OR key ${like}
        OR facts ->> 'client' ${like} OR facts ->> 'root' ${like} THEN 1
      ELSE EXISTS (SELECT 1 FROM changes WHERE batch = batches.id AND replace(path, @sep, '/') ${like})
        OR EXISTS (SELECT 1 FROM result_rows
          WHERE batch = batches.id AND position < ${readPathsSearched} AND path ${like})
      END AS isHit
    FROM batches WHERE id < @before ${includeReads ? '' : 'AND is_changing'} ORDER BY id DESC`;
}

/**
 * The refs of the batches that match, newest first. No index finds part of a path, and one for
 * trigrams would slow every write. So it walks the batches, a few milliseconds at a time.
 */
export async function* findBatches(
  database: Database,
  query: BatchQuery,
  wanted: number,
): AsyncGenerator<string> {
  const walk = database.sql<{ id: number; ref: string; isHit: number }>(
    walkSql(query.includeReads ?? false),
  );
  const sep = process.platform === 'win32' ? '\\' : '/';
  const search = query.search?.trim().replaceAll(sep, '/');
  const pattern = search ? `%${search.replaceAll(/[\\%_]/g, '\\$&')}%` : null;
  const values = { pattern, sep, status: query.status ?? null };

  for (
    let before: number | undefined = query.before ?? Number.MAX_SAFE_INTEGER;
    before !== undefined;
  ) {
    const hits: string[] = [];
    const sliceEnd = performance.now() + sliceMs;
    const rows = walk.iterate({ ...values, before });
    before = undefined;
    // Nothing may be awaited in this loop: the database takes no write while a statement is open.
    for (const { id, ref, isHit } of rows) {
      if (isHit) hits.push(ref);
      if (hits.length < wanted && performance.now() < sliceEnd) continue;
      before = id;
      break;
    }
    yield* hits;
    await nextTurn();
  }
}
