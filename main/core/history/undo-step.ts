import { readdirSync } from 'node:fs';
import path from 'node:path';
import type { Selection } from '../../contract/control/history.ts';
import { Failure } from '../../platform/errors.ts';
import { realPathOf } from '../../platform/paths.ts';
import { clipAround } from '../../platform/strings.ts';
import type { PathGuard } from '../access/path-guard.ts';
import { isInGitFolder } from '../access/protected-paths.ts';
import type { Change, DiskEntry } from '../disk/entry.ts';
import { folderIdentity } from '../disk/stamp.ts';
import type { RowData, Step } from '../files/batches/batch.ts';
import type { Draft } from '../files/batches/draft.ts';
import { listedChanges } from '../timeline/change-store.ts';
import type { Timeline } from '../timeline/timeline.ts';
import { RevertPlan, type OnConflict } from './revert-plan.ts';
import { selectChanges, type Selected } from './select-changes.ts';

const maxConflictsNamed = 10;
const maxRows = 2000;

export interface UndoRequest extends Selection {
  onConflict?: OnConflict | undefined;
  /** No name is protected from the user. */
  isByUser?: boolean;
  /** Whether a version of a self-running file may come back below the level `full`. */
  wasAccepted?: (filePath: string, version: DiskEntry) => boolean;
}

/** What the step has worked out, which is more than fits in its rows. */
export interface UndoReport {
  selected: Selected;
  plan: RevertPlan;
  changes: Change[];
}

/** A step that takes back an entry, a session, or all that has happened since an entry. */
export function undoStep(
  timeline: Timeline,
  id: string,
  request: UndoRequest,
  onPlanned?: (report: UndoReport, draft: Draft) => void,
): Step {
  const { ref, scope, paths, onConflict = 'stop' } = request;
  const known = timeline.entries.byRef(ref.trim().toLowerCase());
  return {
    id,
    operation: 'undo',
    isChanging: true,
    claims: known ? [known.project, known.facts.root] : [],
    async run({ draft }) {
      const { guard } = draft;
      if (!known?.isChanging && known?.kind !== 'outside' && scope === 'entry')
        throw noChanges(ref);
      if (!known || !guard.hasLevels(known.facts.demands)) throw noChanges(ref);
      const selected = await selectChanges(timeline, request);
      assertUndoable(timeline, selected, request);
      guard.include(known.facts.root);

      const plan = new RevertPlan(draft, onConflict);
      for (const change of selected.changes) guard.check(change.path, 'restore');
      if (scope === 'since') await plan.rewind(selected.changes);
      // Merging the same undo in a second time could take out lines that only look alike.
      else await plan.undo(selected.changes, scope === 'session' || !selected.entry.undoneBy);
      await plan.finish(selected.parents, scope === 'since');
      const changes = draft.changes.filter((change) => change.stepId === id);
      onPlanned?.({ selected, plan, changes }, draft);

      const conflicts = [...plan.conflicts.keys()].map((each) => guard.display(each));
      const isRepeat = scope === 'entry' && selected.entry.undoneBy && onConflict === 'stop';
      if (isRepeat && (changes.length === 0 || conflicts.length > 0)) throw undoneAlready(ref);
      if (conflicts.length > 0 && onConflict === 'stop' && scope !== 'since')
        throw conflictFailure(conflicts);
      if (!request.isByUser) assertAllowed(guard, changes, selected, request);
      const isWhole = !paths && conflicts.length === 0;
      return {
        rows: rowsOf(changes, plan, draft),
        isTruncated: changes.length > maxRows,
        facts: {
          subject: subjectOf(selected, request),
          undone: isWhole ? undoneBy(timeline, selected) : {},
        },
      };
    },
  };
}

function assertUndoable(
  timeline: Timeline,
  selected: Selected,
  { scope, onConflict }: UndoRequest,
): void {
  const { entry, entries, changes } = selected;
  const { ref, status, project, facts } = entry;
  const expired = entries.find((each) => !each.hasContent && each.isChanging);
  if (scope !== 'since') {
    if (scope === 'entry' && (status === 'applying' || (status === 'running' && !facts.jobId)))
      throw new Failure('locked', `${ref} has not ended yet.`);
    if (scope === 'entry' ? status === 'rolled_back' : changes.length === 0) {
      const subject =
        scope === 'entry'
          ? `The ${entry.kind} ${ref} changed nothing`
          : 'That session has changed nothing that is not undone already';
      throw new Failure('nothing_to_undo', `${subject}.`);
    }
    if (expired) throw new Failure('expired', `The undo data of ${expired.ref} is no longer kept.`);
  }

  // It may be part of what is to come back, or have been brought back already.
  if (changes.some((change) => change.path === project)) return;
  const identity = folderIdentity(project);
  if (!identity || realPathOf(project) !== project) {
    const text = `${project} has been moved or deleted. Move it back, or make an empty folder there.`;
    throw new Failure('not_found', text);
  }
  const earlier =
    [entry, ...entries].find((each) => each.project === project && each.facts.projectIdentity)
      ?.facts.projectIdentity ?? identity;
  const wasRestored = timeline.changes.lastOf(project)?.operation === 'undo';
  if (
    earlier !== identity &&
    !wasRestored &&
    onConflict !== 'force' &&
    readdirSync(project).length > 0
  ) {
    const text = `${project} is another folder than the one that this happened in. If it is a copy of that one, use --force.`;
    throw new Failure('changed_meanwhile', text);
  }
}

/** What a command has deleted may come back, unless it would run unasked. All else is a plain write. */
function assertAllowed(
  guard: PathGuard,
  changes: Change[],
  selected: Selected,
  { ref, wasAccepted }: UndoRequest,
): void {
  const commands = new Set(
    selected.entries.filter(({ kind }) => kind === 'command').map(({ id }) => id),
  );
  const byCommand = new Set(
    selected.changes.filter(({ entry }) => commands.has(entry)).map((it) => it.path),
  );
  for (const { path: filePath, before, after } of changes) {
    if (after.kind === 'repository' && !guard.hasLevels({ [filePath]: 'full' })) {
      const text = `${guard.display(filePath)} may hold hooks, so only the user can bring it back: deckhand undo ${ref}`;
      throw new Failure('protected', text);
    }
    const isBack = before.kind === 'absent' && byCommand.has(filePath);
    if (after.kind === 'repository' && byCommand.has(filePath)) continue;
    if (
      isBack &&
      !isInGitFolder(filePath) &&
      (after.kind === 'folder' || wasAccepted?.(filePath, after))
    )
      continue;
    // Removing a secret file that the entry itself made, unchanged, shows and loses nothing.
    guard.check(filePath, before.kind === 'file' && after.kind === 'file' ? 'change' : 'create');
  }
}

/** Undoing an undo brings back what that had taken back. */
function undoneBy(timeline: Timeline, { entries }: Selected): Record<string, boolean> {
  const states = new Map<string, boolean>();
  for (const { ref, facts } of entries.toReversed()) {
    states.set(ref, true);
    for (const [earlier, isUndone] of Object.entries(facts.undone ?? {}))
      states.set(earlier, !isUndone);
  }
  const isNews = ([ref, isUndone]: [string, boolean]): boolean =>
    Boolean(timeline.entries.byRef(ref)?.undoneBy) !== isUndone;
  return Object.fromEntries([...states].filter(isNews));
}

function subjectOf({ entry, changes }: Selected, { scope, paths }: Selection): string {
  const { kind, facts } = entry;
  if (paths)
    return clipAround(`Restore ${paths.map((each) => path.basename(each)).join(', ')}`, 0, 200);
  if (scope === 'session') return `Undo the session of ${facts.client}`;
  const [first] = listedChanges(changes.filter((change) => change.entry === entry.id));
  const files =
    first &&
    `${kind === 'outside' ? 'the outside change' : 'the change'} to ${path.basename(first.path)}`;
  const title = clipAround(facts.command ?? facts.subject ?? files ?? entry.ref, 0, 200);
  if (scope === 'since') return `Rewind to before ${title}`;
  return title.startsWith('Undo ')
    ? title.replace('Undo', 'Redo')
    : `Undo ${title.replace(/^Redo /, '')}`;
}

function rowsOf(changes: Change[], plan: RevertPlan, { guard }: Draft): RowData[] {
  const left = Array.from(plan.notRestored, ([filePath, reason]) => ({
    path: guard.display(filePath),
    value: `not restored: ${reason}`,
  }));
  const done = changes.slice(0, maxRows).map(({ path: filePath, after }) => ({
    path: guard.display(filePath),
    value: after.kind === 'absent' ? 'removed' : 'restored',
    ...(after.kind === 'file' && guard.allows(filePath, 'read') && { sha256: after.sha256 }),
  }));
  return [...left.slice(0, maxRows), ...done];
}

function noChanges(ref: string): Failure {
  return new Failure('not_found', `No changes are kept under "${ref}" for the folders in reach.`);
}

function undoneAlready(ref: string): Failure {
  return new Failure('nothing_to_undo', `${ref} is undone already.`);
}

function conflictFailure(paths: string[]): Failure {
  const more =
    paths.length > maxConflictsNamed ? ` and ${paths.length - maxConflictsNamed} more` : '';
  const named = paths.slice(0, maxConflictsNamed).join(', ');
  return new Failure(
    'undo_conflict',
    `Nothing was undone, because later changes conflict with it in: ${named}${more}.`,
  );
}
