import type { HistoryEntry } from '../../contract/control/history.ts';
import { displayPath } from '../../platform/paths.ts';
import type { BatchStore, StoredBatch } from '../files/batches/batch-store.ts';
import type { Database } from '../store/database.ts';

const pathsShown = 3;

export const entrySql = {
  changeCount: 'SELECT count(*) AS total FROM changes WHERE batch = ?',
  // Files first: the folders that were made for them say less.
  changedPaths: `SELECT path FROM (SELECT * FROM changes WHERE batch = ? ORDER BY position LIMIT 20)
    ORDER BY after ->> 'kind' = 'folder', position LIMIT ${pathsShown}`,
  rowPaths: `SELECT DISTINCT path FROM result_rows
    WHERE batch = ? AND position < 100 AND path IS NOT NULL ORDER BY position LIMIT ${pathsShown}`,
};

export function historyEntry(
  database: Database,
  store: BatchStore,
  batch: StoredBatch,
): HistoryEntry {
  const { id, ref, createdAt, isChanging, replays, facts } = batch;
  const { client, tool, root, steps, done, failed, unknown, elapsedMs } = facts;
  const isUndone = store.isUndone(batch);
  const changes = database.sql<{ total: number }>(entrySql.changeCount).get(id)?.total ?? 0;
  const paths = database
    .sql<{ path: string }>(changes > 0 ? entrySql.changedPaths : entrySql.rowPaths)
    .all(id)
    .map(({ path }) => displayPath(root, path));
  const whyNoUndo = isUndone ? 'It is undone already.' : whyNotUndoable(batch, changes);
  return {
    id,
    ref,
    createdAt,
    client,
    tool,
    root,
    key: batch.key ?? null,
    status: isUndone ? 'undone' : batch.status,
    isChanging,
    isReleased: !batch.hasRows && batch.status !== 'applying',
    undoneBy: isUndone ? batch.undoneBy : null,
    replays,
    counts: { steps, done, failed, unknown, changes },
    elapsedMs,
    paths,
    error: facts.failure?.error ?? null,
    canUndo: whyNoUndo === null,
    whyNoUndo,
  };
}

function whyNotUndoable({ status, hasUndoData }: StoredBatch, changes: number): string | null {
  if (status === 'applying') return 'It is still being applied.';
  if (changes === 0 || status === 'rolled_back') return 'It changed nothing.';
  return hasUndoData ? null : 'Its undo data is no longer kept.';
}
