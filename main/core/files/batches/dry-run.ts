import { TimeSlice } from '../../../platform/async.ts';
import { fileDiff } from '../../text/unified-diff.ts';
import type { Row } from './batch.ts';
import type { Draft } from './draft.ts';

/** Puts each changed file's whole diff on the row of the last step that touched it, and gives their size. */
export async function addDiffs(rows: Row[], draft: Draft): Promise<number> {
  const byStep = Map.groupBy(rows, (row) => row.step_id);
  const timeSlice = new TimeSlice();
  let bytes = 0;
  for (const { path, before, after, stepId } of draft.changes) {
    if (before.kind !== 'file' && after.kind !== 'file') continue;
    const name = draft.guard.display(path);
    const ofStep = byStep.get(stepId) ?? [];
    const row = ofStep.find((each) => each.path === name) ?? ofStep[0];
    const diff = fileDiff(name, before, after);
    if (row) row['diff'] = typeof row['diff'] === 'string' ? row['diff'] + diff : diff;
    bytes += Buffer.byteLength(diff);
    await timeSlice.yieldIfDue();
  }
  return bytes;
}
