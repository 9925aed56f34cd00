import type { ControlInput } from '../../contract/control/control.ts';
import type { UndoConflict, UndoResult } from '../../contract/control/history.ts';
import { counted } from '../../contract/wording.ts';
import { errorCode, Failure, toFailure } from '../../platform/errors.ts';
import { displayPath } from '../../platform/paths.ts';
import { dayMs } from '../../platform/units.ts';
import type { Access } from '../access/access.ts';
import { isSameContent, type DiskEntry } from '../disk/entry.ts';
import type { BatchRunner } from '../files/batches/batch-runner.ts';
import { batchFailure } from '../files/batches/batch.ts';
import { Draft } from '../files/batches/draft.ts';
import type { RecordedRoots } from '../recording/recorded-roots.ts';
import type { Recorder } from '../recording/recorder.ts';
import { Snapshot } from '../recording/snapshot.ts';
import type { Database } from '../store/database.ts';
import type { PreferenceStore } from '../store/preferences.ts';
import { fileDiff } from '../text/file-diff.ts';
import { listedChanges } from '../timeline/change-store.ts';
import type { StoredEntry } from '../timeline/entry.ts';
import type { Timeline } from '../timeline/timeline.ts';
import { kindOfChange } from './describe-entry.ts';
import { findEntry } from './select-changes.ts';
import { undoStep, type UndoReport } from './undo-step.ts';

const maxConflictsShown = 20;
const maxSideChars = 200_000;

export interface UndoDependencies {
  database: Database;
  timeline: Timeline;
  recorder: Recorder;
  roots: RecordedRoots;
  batches: BatchRunner;
  access: Access;
  preferences: PreferenceStore;
}

/** Runs as an agent's `undo` step would, so it is in the history and can be undone in turn. */
export async function undoByUser(
  deps: UndoDependencies,
  request: ControlInput<'undo'>,
): Promise<UndoResult> {
  const { timeline, batches, access, preferences } = deps;
  const { project, createdAt, id: entryId } = findEntry(timeline, request.ref);
  const isRewind = request.scope === 'since';
  if (isRewind && createdAt < timeline.entries.clock.cutoff(preferences.values.undoDays * dayMs))
    throw new Failure(
      'expired',
      `The files are kept for ${counted(preferences.values.undoDays, 'day')}, and ${request.ref} is older.`,
    );
  const gap = await recordPresent(deps, project, entryId);

  let result: UndoResult | undefined;
  const step = undoStep(timeline, 'undo', { ...request, isByUser: true }, (report, draft) => {
    const isStopped =
      report.plan.conflicts.size > 0 && !isRewind && (request.onConflict ?? 'stop') === 'stop';
    result = isStopped
      ? describeConflicts(timeline, report, draft)
      : describeResult(report, isRewind ? gap : undefined);
  });
  const guard = access.userGuard(project);
  const signal = new AbortController().signal;
  let ref = '';
  try {
    if (request.isPreview) {
      using draft = new Draft(guard, timeline.content);
      draft.step = step;
      await step.run({ draft, signal, earlier: new Map() });
    } else {
      const outcome = await batches.run({
        tool: isRewind ? 'rewind' : 'undo',
        guard,
        steps: [step],
        source: null,
        project,
        signal,
        isRefusalKept: false,
      });
      const failure = batchFailure(outcome);
      if (failure) throw new Failure(failure.code, failure.message.replace('Step undo: ', ''));
      ({ ref } = outcome.batch);
    }
  } catch (error) {
    if (errorCode(error) !== 'undo_conflict') throw toFailure(error);
  }
  if (!result) throw new Error('The undo was not planned.');
  return result.isUndone ? { ...result, ref } : result;
}

/** Brings the timeline up to date. Returns a sentence if it does not cover the time since the entry. */
export async function recordPresent(
  { database, recorder, roots }: UndoDependencies,
  project: string,
  entryId: number,
): Promise<string | undefined> {
  const root = Snapshot.around(database, project)?.root;
  const isRecorded = root !== undefined && !roots.isOff(root) && !roots.problemOf(root);
  if (isRecorded) await recorder.flush(recorder.open(root));
  const completeAfter = isRecorded ? Snapshot.around(database, project)?.completeAfter : null;
  if (typeof completeAfter === 'number' && completeAfter < entryId) return undefined;
  return 'The project was not being recorded for all of that time. What commands and other programs changed meanwhile stays.';
}

function describeResult(
  { selected, plan, changes }: UndoReport,
  gap: string | undefined,
): UndoResult {
  const show = (filePath: string): string => displayPath(selected.entry.project, filePath);
  const pathsThat = (areRemoved: boolean): string[] =>
    listedChanges(changes)
      .filter(({ after }) => (after.kind === 'absent') === areRemoved)
      .map((it) => show(it.path));
  const lost = [selected.entry, ...selected.entries].flatMap(({ facts }) => facts.notSaved ?? []);
  const reasons = new Map([
    ...lost.map(
      (each) => [each.replace(/[\\/]$/, ''), 'what was changed in it was not saved'] as const,
    ),
    ...plan.notRestored,
    ...plan.conflicts
      .entries()
      .map(([each, { cause }]) => [each, cause ?? 'a later change conflicts with it'] as const),
  ]);
  const moves = selected.entries.flatMap(({ facts }) => facts.headMoved ?? []);
  const head =
    moves[0] &&
    `HEAD moved from ${moves[0].from} to ${moves.at(-1)?.to}. It stays there, so git may show the files as changed.`;
  return {
    isUndone: true,
    ref: '',
    restored: pathsThat(false),
    removed: pathsThat(true),
    merged: Array.from(plan.merged, show),
    notRestored: Array.from(reasons, ([filePath, reason]) => ({ path: show(filePath), reason })),
    notes: [head, gap].filter((each) => each !== undefined),
  };
}

function describeConflicts(
  timeline: Timeline,
  { selected, plan, changes }: UndoReport,
  draft: Draft,
): UndoResult {
  const own = new Set(selected.entries.map(({ id }) => id));
  const conflicts = Array.from(
    plan.conflicts.values(),
    ({ change, current, cause }, index): UndoConflict => {
      const name = displayPath(selected.entry.project, change.path);
      const later = timeline.changes.ofPathAfter(change).findLast(({ entry }) => !own.has(entry));
      // What is there now may be newer than anything that was recorded.
      const isLatest = later && (cause !== undefined || isSameContent(later.after, current));
      const author = isLatest ? timeline.entries.byId(later.entry) : undefined;
      const diff = (from: DiskEntry, to: DiskEntry): string =>
        fileDiff(name, from, to, (file) => draft.bytesOf(file), maxSideChars);
      const sides = (): UndoConflict['sides'] => [
        {
          title: `To be undone, by ${authorOf(timeline.entries.byId(change.entry))}`,
          diff: diff(change.before, change.after),
        },
        { title: `Later, by ${authorOf(author)}`, diff: diff(change.after, current) },
      ];
      return {
        path: name,
        since: kindOfChange(change.after, current),
        by:
          author && author.kind !== 'outside'
            ? { ref: author.ref, client: author.facts.client }
            : null,
        cause: cause ?? null,
        sides: index < maxConflictsShown && !cause ? sides() : [],
      };
    },
  );
  const others = listedChanges(changes).filter((change) => !plan.conflicts.has(change.path)).length;
  return { isUndone: false, conflicts, others };
}

function authorOf(entry: StoredEntry | undefined): string {
  if (!entry) return 'another program';
  const { kind, ref, facts } = entry;
  return `${kind === 'outside' ? 'another program' : facts.client}, in ${ref}`;
}
