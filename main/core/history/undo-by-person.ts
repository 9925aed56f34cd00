import type { UndoConflict, UndoResult } from '../../contract/control/history.ts';
import { errorCode } from '../../platform/errors.ts';
import type { Access } from '../access/access.ts';
import { isSameVersion, type EntryVersion } from '../disk/entry.ts';
import type { StoredBatch } from '../files/batches/batch-store.ts';
import { batchFailure, type Step } from '../files/batches/batch.ts';
import type { Batches } from '../files/batches/batches.ts';
import type { Draft } from '../files/batches/draft.ts';
import type { Database } from '../store/database.ts';
import { kindOfChange } from './batch-detail.ts';

const undoTimeoutMs = 120_000;

export const lastChangeSql = `
  SELECT ref, facts ->> 'client' AS client, after FROM changes JOIN batches ON id = batch
  WHERE path = ? AND batch > ? AND status = 'completed' ORDER BY batch DESC LIMIT 1`;

export interface HistoryDependencies {
  database: Database;
  batches: Batches;
  access: Access;
}

/** Takes a batch back as an agent's `undo` step would, so the undo is in the history and can be undone. */
export async function undoByUser(
  deps: HistoryDependencies,
  batch: StoredBatch,
): Promise<UndoResult> {
  const undo = deps.batches.undoStep('undo', batch.ref);
  let conflicts: UndoConflict[] = [];
  const step: Step = {
    ...undo,
    run: (context) =>
      undo.run(context).catch(async (error: unknown) => {
        // Here the paths are still locked, so the account is of what stopped the undo.
        if (errorCode(error) === 'undo_conflict')
          conflicts = await findConflicts(deps, batch, context.draft);
        throw error;
      }),
  };
  const outcome = await deps.batches.runner.run({
    tool: 'undo',
    guard: deps.access.userGuard(batch.facts.root),
    steps: [step],
    source: batch.ref,
    signal: AbortSignal.timeout(undoTimeoutMs),
  });
  if (conflicts.length > 0) return { isUndone: false, conflicts };
  const failure = batchFailure(outcome);
  if (failure) throw failure;

  const pathsThatWere = (value: string): string[] =>
    outcome.rows.filter((row) => row['value'] === value).map((row) => row.path ?? '');
  return {
    isUndone: true,
    ref: outcome.batch.ref,
    restored: pathsThatWere('restored'),
    removed: pathsThatWere('removed'),
  };
}

async function findConflicts(
  { database, batches }: HistoryDependencies,
  batch: StoredBatch,
  draft: Draft,
): Promise<UndoConflict[]> {
  const lastChange = database.sql<{ ref: string; client: string; after: string }>(lastChangeSql);
  const conflicts: UndoConflict[] = [];
  for (const { path, before, after } of batches.journal.changesOf(batch.id)) {
    const current = await draft.entry(path);
    const harmless = batch.status === 'interrupted' ? [after, before] : [after];
    if (harmless.some((version) => isSameVersion(current, version))) continue;
    const last = lastChange.get(path, batch.id);
    const isItsWork = last && isSameVersion(current, JSON.parse(last.after) as EntryVersion);
    conflicts.push({
      path: draft.guard.display(path),
      since: kindOfChange(after, current),
      by: isItsWork ? { ref: last.ref, client: last.client } : null,
    });
  }
  return conflicts;
}
