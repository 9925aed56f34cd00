import type { BatchDetail, FileChange, HistoryRow } from '../../contract/control/history.ts';
import { displayPath } from '../../platform/paths.ts';
import { clipAround } from '../../platform/strings.ts';
import type { Change, EntryVersion } from '../disk/entry.ts';
import type { StoredBatch } from '../files/batches/batch-store.ts';
import { rowStates, type Row } from '../files/batches/batch.ts';
import type { Batches } from '../files/batches/batches.ts';

const maxRows = 1000;
const summaryChars = 300;

/** What one batch's view shows beyond its line in the list. */
export function batchDetail(
  { rows: rowStore, journal }: Batches,
  batch: StoredBatch,
): Pick<BatchDetail, 'rows' | 'rowsTotal' | 'changes' | 'hasDiffs'> {
  const rest = rowStates.filter((state) => state !== 'unknown' && state !== 'failed');
  const rows: HistoryRow[] = [];
  for (const states of [['unknown'], ['failed'], rest]) {
    for (const row of rowStore.read(batch.id, { states }, 0, maxRows - rows.length))
      rows.push(describeRow(row, batch));
  }
  return {
    rows,
    rowsTotal: rowStore.count(batch.id, {}),
    changes: journal.changesOf(batch.id).map((change) => describeChange(change, batch.facts.root)),
    hasDiffs: batch.hasUndoData,
  };
}

export function kindOfChange(before: EntryVersion, after: EntryVersion): FileChange['kind'] {
  if (before.kind === 'absent') return 'created';
  return after.kind === 'absent' ? 'deleted' : 'changed';
}

function describeRow(row: Row, { hasUndoData }: StoredBatch): HistoryRow {
  const { step_id: stepId, operation, state, path = null, error, ...fields } = row;
  const means = hasUndoData ? "this batch's diff" : 'your version control';
  const advice = `Deckhand could not put ${path} back, and will not try again. It may hold the old content, the batch's or another program's: open it and compare it with ${means}.`;
  return {
    stepId,
    operation,
    state,
    path,
    error: typeof error === 'string' ? error : null,
    advice: state === 'unknown' ? advice : null,
    summary:
      Object.keys(fields).length > 0 ? clipAround(JSON.stringify(fields), 0, summaryChars) : '',
  };
}

function describeChange(change: Change<EntryVersion>, root: string): FileChange {
  const { before, after, stepId, operation } = change;
  return {
    path: displayPath(root, change.path),
    kind: kindOfChange(before, after),
    isFolder: before.kind !== 'file' && after.kind !== 'file',
    stepId,
    operation,
  };
}
