import { dirname } from 'node:path';
import { TimeSlice } from '../../../platform/async.ts';
import { errorCode, isMissing, toFailure } from '../../../platform/errors.ts';
import { displayPath } from '../../../platform/paths.ts';
import {
  applyChanges,
  removeTempFiles,
  type ApplyFailure,
  type ContentSource,
} from '../../disk/apply-changes.ts';
import {
  absent,
  isSameContent,
  isSameVersion,
  type Change,
  type DiskEntry,
} from '../../disk/entry.ts';
import { FolderHandles } from '../../disk/folder-handles.ts';
import { absentVariants, caseVariants } from '../../disk/letter-case.ts';
import { readEntry } from '../../disk/read-entry.ts';
import { statOf } from '../../disk/stat.ts';
import type { Batch, BatchOutcome, Row } from './batch.ts';

export interface RollBack {
  batch: Batch;
  changes: Change[];
  failure: { error: string; code: string };
  failedPath?: string | undefined;
  /** The paths that may have been changed. After a crash that is all of them. */
  touched?: Set<string>;
  content: ContentSource;
}

/** Puts back what a batch had changed so far. It can be cut short and run again. */
export async function rollBack(task: RollBack): Promise<BatchOutcome> {
  const { batch, changes, content } = task;
  const folders = new FolderHandles();
  await removeTempFiles(changes, batch.ref, folders).finally(() => folders.close());
  const own = new Set(changes.map((change) => change.path));
  const variants = caseVariants(own);
  const problems = new Map<string, string>();

  async function revert(some: Change[]): Promise<ApplyFailure | undefined> {
    const reverts: Change[] = [];
    const timeSlice = new TimeSlice();
    const missing = absentVariants(variants);
    for (const change of some) {
      try {
        const current = missing.has(change.path) ? absent : await readCurrent(change.path, own);
        reverts.push(...findRevert(change, current));
      } catch (error) {
        problems.set(change.path, toFailure(error, change.path).message);
      }
      await timeSlice.yieldIfDue();
    }
    return applyChanges(reverts, { tag: batch.ref, content, keepsFullFolders: true });
  }

  const touched = changes.filter((change) => task.touched?.has(change.path) ?? true);
  if (await revert(touched)) {
    // One path at a time, so that one that cannot be restored does not hold up the others.
    for (const change of inRevertOrder(touched)) {
      const failed = await revert([change]);
      if (failed) problems.set(change.path, failed.failure.message);
    }
  }
  return describe(task, problems);
}

function findRevert({ path, before, after }: Change, current: DiskEntry): Change[] {
  if (isSameVersion(current, before)) return [];
  const isBetween =
    current.kind === 'absent' && (before.kind !== after.kind || before.kind === 'repository');
  // A folder gets its mode last, so an earlier rollback may have ended before that.
  const lacksMode = current.kind === 'folder' && before.kind === 'folder';
  if (!isSameContent(current, after) && !isBetween && !lacksMode)
    throw new Error('another program changed it meanwhile, so it was left as it is');
  // The bytes are needed only to compare, and there may be gigabytes of them.
  return [
    {
      path,
      before: current.kind === 'file' ? { ...current, bytes: undefined } : current,
      after: before,
    },
  ];
}

/** What was created goes first, from the deepest; then the rest comes back, from the top. */
function inRevertOrder(changes: Change[]): Change[] {
  const topFirst = changes.toSorted((left, right) => (left.path < right.path ? -1 : 1));
  const isCreated = ({ before }: Change): boolean => before.kind === 'absent';
  return [
    ...topFirst.filter(isCreated).toReversed(),
    ...topFirst.filter((each) => !isCreated(each)),
  ];
}

/**
 * Reads through the folder's handle, so that a moved or swapped folder is an error, not a missing
 * file, unless the batch itself changed that folder.
 */
async function readCurrent(filePath: string, own: Set<string>): Promise<DiskEntry> {
  const folders = new FolderHandles();
  try {
    const stats = statOf(folders.at(filePath));
    return stats ? await readEntry(filePath, stats) : absent;
  } catch (error) {
    const isGone =
      isMissing(error) || ['ELOOP', 'changed_meanwhile'].includes(errorCode(error) ?? '');
    if (isGone && own.has(dirname(filePath))) return absent;
    throw error;
  } finally {
    folders.close();
  }
}

function describe(task: RollBack, problems: Map<string, string>): BatchOutcome {
  const { batch, changes, failedPath, failure } = task;
  const rows = changes.map(({ path, stepId = '', operation = '' }): Row => {
    const row = { step_id: stepId, operation, path: displayPath(batch.facts.root, path) };
    const error = problems.get(path);
    if (error) return { ...row, state: 'unknown', error, code: 'outcome_unknown' };
    return path === failedPath
      ? { ...row, state: 'failed', ...failure }
      : { ...row, state: 'rolled_back' };
  });
  const stepsIn = (state: Row['state']): number =>
    new Set(rows.filter((row) => row.state === state).map((row) => row.step_id)).size;
  const result =
    problems.size === 0
      ? 'Every file is as it was before the batch.'
      : 'Check the rows marked unknown; every other file is as it was before the batch.';
  const facts = {
    ...batch.facts,
    done: 0,
    failed: stepsIn('failed'),
    unknown: stepsIn('unknown'),
    rowCount: rows.length,
    failure: { error: `${failure.error} ${result}`, code: failure.code },
  };
  return {
    batch: { ...batch, status: problems.size === 0 ? 'rolled_back' : 'interrupted', facts },
    rows,
  };
}
