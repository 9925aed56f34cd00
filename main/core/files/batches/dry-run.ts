import { TimeSlice } from '../../../platform/async.ts';
import { mebibyte } from '../../../platform/units.ts';
import { fileDiff } from '../../text/file-diff.ts';
import type { Row } from './batch.ts';
import type { Draft } from './draft.ts';

/** Puts each changed file's whole diff on the row of the last step that touched it, and gives their size. */
export async function addDiffs(rows: Row[], draft: Draft): Promise<number> {
  const byStep = Map.groupBy(rows, (row) => row.step_id);
  const timeSlice = new TimeSlice();
  let bytes = 0;
  for (const { path, before, after, stepId = '' } of draft.changes) {
    if (before.kind !== 'file' && after.kind !== 'file') continue;
    const name = draft.guard.display(path);
    const ofStep = byStep.get(stepId) ?? [];
    const row = ofStep.find((each) => each.path === name) ?? ofStep[0];
    const diff = draft.guard.allows(path, 'read')
      ? fileDiff(name, before, after, (file) => draft.bytesOf(file), mebibyte)
      : `${name} may hold secrets, so its diff is not shown.\n`;
    if (row) row['diff'] = typeof row['diff'] === 'string' ? row['diff'] + diff : diff;
    bytes += Buffer.byteLength(diff);
    await timeSlice.yieldIfDue();
  }
  return bytes;
}
