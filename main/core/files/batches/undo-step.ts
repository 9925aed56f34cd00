import { Failure } from '../../../platform/errors.ts';
import type { PathGuard } from '../../access/path-guard.ts';
import { isSameVersion, type Change } from '../../disk/entry.ts';
import type { BatchStore, StoredBatch } from './batch-store.ts';
import type { RowData, Step } from './batch.ts';
import type { Draft } from './draft.ts';
import type { Journal, StoredVersion } from './journal.ts';

const maxConflictsNamed = 10;

/** A step that takes back an earlier batch, unless one of its paths has changed since. */
export function undoStep(id: string, ref: string, batches: BatchStore, journal: Journal): Step {
  const known = batches.byRef(ref);
  const changes = known ? journal.changesOf(known.id) : [];
  return {
    id,
    operation: 'undo',
    isChanging: true,
    claims: changes.map((change) => change.path),
    async run({ draft }) {
      if (!known) throw noChanges(ref);
      const batch = undoable(batches, ref, draft.guard);
      draft.guard.include(batch.facts.root);
      const due = await findDue(batch, changes, draft);
      const rows: RowData[] = [];
      for (const { path, before, after } of inUndoOrder(due)) {
        // A folder that the batch made stays if something else has been put in it.
        if (after.kind === 'folder' && !draft.isEmpty(path)) {
          if (before.kind === 'absent') continue;
          throw conflict([draft.guard.display(path)]);
        }
        await draft.put(path, await journal.load(ref, before));
        const sha256 = before.kind === 'file' ? { sha256: before.sha256 } : {};
        rows.push({
          path: draft.guard.display(path),
          value: before.kind === 'absent' ? 'removed' : 'restored',
          ...sha256,
        });
      }
      return { rows, undoes: ref };
    },
  };
}

export function unknownRef(ref: string): Failure {
  return new Failure(
    'not_found',
    `No batch "${ref}" is kept for the folders that this connection reaches.`,
  );
}

function noChanges(ref: string): Failure {
  return new Failure('not_found', `No changes are kept under "${ref}" for the folders in reach.`);
}

function undoable(batches: BatchStore, ref: string, guard: PathGuard): StoredBatch {
  const batch = batches.byRef(ref);
  if (!batch?.isChanging || !guard.meets(batch.facts.demands)) throw noChanges(ref);
  if (!['completed', 'interrupted'].includes(batch.status)) {
    throw new Failure('nothing_to_undo', `The batch ${ref} changed nothing.`);
  }
  if (batches.isUndone(batch))
    throw new Failure('nothing_to_undo', `The batch ${ref} is undone already.`);
  if (!batch.hasUndoData)
    throw new Failure('expired', `The undo data of ${ref} is no longer kept.`);
  return batch;
}

async function findDue(
  batch: StoredBatch,
  changes: Change<StoredVersion>[],
  draft: Draft,
): Promise<Change<StoredVersion>[]> {
  const due: Change<StoredVersion>[] = [];
  const conflicts: string[] = [];
  for (const change of changes) {
    // Removing a secret file that the batch itself made, unchanged, shows and loses nothing.
    draft.guard.check(change.path, change.before.kind === 'file' ? 'change' : 'create');
    const current = await draft.entry(change.path);
    if (isSameVersion(current, change.after)) due.push(change);
    else if (batch.status !== 'interrupted' || !isSameVersion(current, change.before)) {
      conflicts.push(draft.guard.display(change.path));
    }
  }
  if (conflicts.length > 0) throw conflict(conflicts);
  return due;
}

/** What was created goes first, from the deepest; then the rest comes back, from the top. */
function inUndoOrder(changes: Change<StoredVersion>[]): Change<StoredVersion>[] {
  const topFirst = changes.toSorted((left, right) => (left.path < right.path ? -1 : 1));
  const isCreated = (change: Change<StoredVersion>): boolean => change.before.kind === 'absent';
  return [
    ...topFirst.filter(isCreated).toReversed(),
    ...topFirst.filter((each) => !isCreated(each)),
  ];
}

function conflict(paths: string[]): Failure {
  const more =
    paths.length > maxConflictsNamed ? ` and ${paths.length - maxConflictsNamed} more` : '';
  const named = paths.slice(0, maxConflictsNamed).join(', ');
  return new Failure(
    'undo_conflict',
    `Nothing was undone, because these changed since: ${named}${more}.`,
  );
}
