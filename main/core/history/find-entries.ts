import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ControlInput } from '../../contract/control/control.ts';
import type { Database } from '../store/database.ts';
import { insideSql } from '../store/sql.ts';

const sliceMs = 5;
const maxWords = 6;

/** A search can return many thousands of rows, and is found by its first few. */
const readPathsSearched = 512;

export type EntryQuery = ControlInput<'listHistory'>;

/** LIKE ignores the case of ASCII letters only. Other words become a GLOB with both cases. */
function wordSql(index: number, usesLike: boolean): string {
  const has = (column: string): string =>
    usesLike
      ? String.raw`${column} LIKE @word${index} ESCAPE '\'`
      : `(${column} GLOB @word${index} OR ${column} GLOB @decomposed${index})`;
  return `(${has("concat_ws(' ', ref, key, project, facts ->> 'client', facts ->> 'command')")}
    OR EXISTS (SELECT 1 FROM changes WHERE entry = entries.id AND ${has("replace(path, @sep, '/')")})
    OR (content_bytes IS NULL AND NOT EXISTS (SELECT 1 FROM changes WHERE entry = entries.id) AND EXISTS (
      SELECT 1 FROM result_rows WHERE batch = entries.id AND position < ${readPathsSearched} AND ${has('path')})))`;
}

/** Every entry gives a row, hit or not, so that the walk can pause anywhere. */
export function walkSql(includeReads: boolean, words: string[]): string {
  return `
    SELECT id, CASE
      WHEN @folder IS NOT NULL AND NOT ${insideSql('project')} THEN 0
      WHEN kind != @kind OR iif(undone_by IS NULL, status, 'undone') != @status THEN 0
      WHEN @onlyFailures AND status IN ('applying', 'running', 'completed') THEN 0
      WHEN @client IS NOT NULL AND facts ->> 'client' != @client THEN 0
      WHEN @file IS NOT NULL AND id NOT IN (SELECT entry FROM changes WHERE path = @file) THEN 0
      ELSE ${[...words.map((word, index) => wordSql(index, isAscii(word))), '1'].join(' AND ')}
    END AS isHit
    FROM entries WHERE id < @before ${includeReads ? '' : 'AND is_changing'} ORDER BY id DESC`;
}

/**
 * The ids of the first `wanted` entries that match, newest first. No index finds part of a path,
 * and one for trigrams would slow every write. So it walks them, a few milliseconds at a time.
 */
export async function findEntries(
  database: Database,
  query: EntryQuery,
  wanted: number,
): Promise<number[]> {
  const words = wordsOf(query.search);
  const walk = database.sql<{ id: number; isHit: number }>(
    walkSql(Boolean(query.includeReads || query.file), words),
  );
  const { project: folder = null, kind = null, status = null, client = null, file = null } = query;
  const values: Record<string, unknown> = {
    folder,
    kind,
    status,
    client,
    file,
    sep: path.sep,
    onlyFailures: Number(query.onlyFailures ?? false),
  };
  for (const [index, word] of words.entries()) {
    values[`word${index}`] = isAscii(word)
      ? `%${word.replaceAll(/[\\%_]/g, '\\$&')}%`
      : anyCase(word.normalize('NFC'));
    values[`decomposed${index}`] = anyCase(word.normalize('NFD'));
  }

  const hits: number[] = [];
  for (
    let before = query.before ?? Number.MAX_SAFE_INTEGER;
    before > 0 && hits.length < wanted;
    await nextTurn()
  ) {
    const sliceEnd = performance.now() + sliceMs;
    const rows = walk.iterate({ ...values, before });
    before = 0;
    // Nothing may be awaited in this loop: the database takes no write while a statement is open.
    for (const { id, isHit } of rows) {
      if (isHit) hits.push(id);
      if (hits.length < wanted && performance.now() < sliceEnd) continue;
      before = id;
      break;
    }
  }
  return hits;
}

function wordsOf(search = ''): string[] {
  const words = search.replaceAll(path.sep, '/').split(/\s+/).filter(Boolean);
  return words.slice(0, maxWords).map((word) => word.replace(/^\.\/(?=.)/, ''));
}

function isAscii(word: string): boolean {
  return Buffer.byteLength(word) === word.length;
}

function anyCase(word: string): string {
  const letters = Array.from(word, (letter) => {
    const cases = [letter, letter.toLowerCase(), letter.toUpperCase()].filter(
      (it) => it.length === letter.length,
    );
    return letter === '^' ? letter : `[${[...new Set(cases)].join('')}]`;
  });
  return `*${letters.join('')}*`;
}
