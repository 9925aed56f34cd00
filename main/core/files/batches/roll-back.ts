import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { isMissing, toFailure } from '../../../platform/errors.ts';
import { displayPath } from '../../../platform/paths.ts';
import { applyChanges, removeTempFiles } from '../../disk/apply-changes.ts';
import {
  isSameVersion,
  readEntry,
  statOf,
  type Change,
  type DiskEntry,
  type EntryVersion,
} from '../../disk/entry.ts';
import { FolderHandles } from '../../disk/folder-handles.ts';
import type { Batch, BatchOutcome, Row } from './batch.ts';

export interface RollBack<State extends EntryVersion> {
  batch: Batch;
  changes: Change<State>[];
  failure: { error: string; code: string };
  failedPath?: string | undefined;
  /** The paths that may have been changed. After a crash that is all of them. */
  touched?: Set<string>;
  load(version: State): Promise<DiskEntry> | DiskEntry;
}

/** Puts back what a batch had changed so far. It can be cut short and run again. */
export async function rollBack<State extends EntryVersion>(
  task: RollBack<State>,
): Promise<BatchOutcome> {
  const folders = new FolderHandles();
  removeTempFiles(task.changes, task.batch.ref, folders);
  folders.close();

  // One path at a time, so that one that cannot be restored does not hold up the others.
  const problems = new Map<string, string>();
  const touched = task.changes.filter((change) => task.touched?.has(change.path) ?? true);
  const deepestFirst = touched.toSorted((left, right) => right.path.length - left.path.length);
  for (const [phase, changes] of [
    ['clear', deepestFirst],
    ['restore', deepestFirst.toReversed()],
  ] as const) {
    for (const change of changes) {
      if (problems.has(change.path)) continue;
      await restorePath(task, change, phase).catch((error: unknown) => {
        problems.set(change.path, toFailure(error, change.path).message);
      });
    }
  }
  return describe(task, problems);
}

/** `clear` removes what the batch created; `restore` brings back what it replaced or removed. */
async function restorePath<State extends EntryVersion>(
  task: RollBack<State>,
  change: Change<State>,
  phase: 'clear' | 'restore',
): Promise<void> {
  const { path, before, after } = change;
  const hasChangedKind = before.kind !== after.kind;
  if (phase === 'clear' ? !hasChangedKind || after.kind === 'absent' : before.kind === 'absent')
    return;

  const current = await readCurrent(task, path);
  if (isRestored(current, before) || (phase === 'clear' && current.kind === 'absent')) return;
  if (!isSameVersion(current, after) && !(hasChangedKind && current.kind === 'absent')) {
    throw new Error('another program changed it meanwhile, so it was left as it is');
  }
  // A folder that the batch made may hold another program's files by now.
  if (before.kind === 'absent' && current.kind === 'folder' && readdirSync(path).length > 0) return;

  const wanted: DiskEntry = phase === 'clear' ? { kind: 'absent' } : await task.load(before);
  const failed = await applyChanges(
    [{ ...change, before: current, after: wanted }],
    task.batch.ref,
  );
  if (failed) throw failed.failure;
}

/**
 * Reads through the folder's handle, so that a moved or swapped folder is an error, not a missing
 * file.
 */
async function readCurrent(task: RollBack<EntryVersion>, filePath: string): Promise<DiskEntry> {
  const folders = new FolderHandles();
  try {
    const stats = statOf(folders.at(filePath));
    return stats ? await readEntry(filePath, stats) : { kind: 'absent' };
  } catch (error) {
    const isOwnDoing = task.changes.some((change) => change.path === dirname(filePath));
    if (isMissing(error) && isOwnDoing) return { kind: 'absent' };
    throw error;
  } finally {
    folders.close();
  }
}

function isRestored(current: DiskEntry, before: EntryVersion): boolean {
  const modesDiffer =
    current.kind === 'file' && before.kind === 'file' && current.mode !== before.mode;
  return isSameVersion(current, before) && !modesDiffer;
}

function describe<State extends EntryVersion>(
  task: RollBack<State>,
  problems: Map<string, string>,
): BatchOutcome {
  const { batch, changes, failedPath, failure } = task;
  const rows = changes.map(({ path, stepId, operation }): Row => {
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
