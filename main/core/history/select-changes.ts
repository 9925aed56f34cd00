import path from 'node:path';
import type { Selection } from '../../contract/control/history.ts';
import { Failure } from '../../platform/errors.ts';
import { displayPath, isInside } from '../../platform/paths.ts';
import type { StoredChange } from '../timeline/change-store.ts';
import type { StoredEntry } from '../timeline/entry.ts';
import type { Timeline } from '../timeline/timeline.ts';

/** The changes that a selection stands for. */
export interface Selected {
  /** The entry that was named. */
  entry: StoredEntry;
  /** Those that the changes belong to, oldest first. */
  entries: StoredEntry[];
  /** In the order in which they happened. */
  changes: StoredChange[];
  /** With `paths`: the changes to the folders around them, which may have to come back too. */
  parents: StoredChange[];
}

export function findEntry({ entries }: Timeline, ref: string): StoredEntry {
  const entry = entries.byRef(ref.trim().toLowerCase());
  if (entry) return entry;
  throw new Failure('not_found', `There is no entry "${ref}" in the history.`);
}

function entriesOfSession({ entries }: Timeline, entry: StoredEntry): StoredEntry[] {
  if (entry.session)
    return entries.select('session = ? AND is_changing ORDER BY id', entry.session);
  throw new Failure('invalid_arguments', `${entry.ref} belongs to no agent's session.`);
}

export async function selectChanges(
  timeline: Timeline,
  { ref, scope, paths }: Selection,
): Promise<Selected> {
  const entry = findEntry(timeline, ref);
  let changes = await {
    entry: () => timeline.changes.ofEntry(entry.id),
    session: () => sessionChanges(timeline, entry),
    since: () => timeline.changes.since(entry.position, entry.project),
  }[scope]();
  let parents: StoredChange[] = [];
  if (paths) {
    const wanted = paths.map((each) => path.resolve(entry.project, each));
    const missed = wanted.find((each) => !changes.some((change) => isInside(each, change.path)));
    if (missed)
      throw new Failure(
        'not_found',
        `${displayPath(entry.project, missed)} is not among these changes.`,
      );
    parents = changes.filter((change) =>
      wanted.some((each) => isInside(change.path, path.dirname(each))),
    );
    changes = changes.filter((change) => wanted.some((each) => isInside(each, change.path)));
  }
  const ids = [...new Set(changes.map((change) => change.entry))].toSorted((a, b) => a - b);
  return { entry, entries: ids.flatMap((id) => timeline.entries.byId(id) ?? []), changes, parents };
}

/** Without the entries that were undone, and the session's own undos of them, which cancel out. */
async function sessionChanges(timeline: Timeline, named: StoredEntry): Promise<StoredChange[]> {
  const session = entriesOfSession(timeline, named);
  const own = new Set(session.map(({ ref }) => ref));
  const lists: StoredChange[][] = [];
  for (const { id, status, undoneBy, facts } of session) {
    if (undoneBy || status === 'rolled_back' || status === 'applying') continue;
    const targets = Object.keys(facts.undone ?? {});
    const undoesOwn = targets.length > 0 && targets.every((ref) => own.has(ref));
    const changes = await timeline.changes.ofEntry(id);
    lists.push(undoesOwn ? changes.filter(({ operation }) => operation !== 'undo') : changes);
  }
  return lists.flat().toSorted((left, right) => left.id - right.id);
}
