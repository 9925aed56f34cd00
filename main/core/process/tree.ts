import type { ProcessRow } from './process-row.ts';

/** Every started program has this variable, and hands it down wherever its children go. */
export const markName = 'DECKHAND_TREE';

/** Start times come from another clock than ours. Windows gives a pid out again very soon. */
const clockSlackMs = process.platform === 'win32' ? 20 : 100;

/** A started program and all that it starts in turn. */
export interface Tree {
  /** Also covers the marks that go on from it with a dot. */
  mark: string;
  root?: { pid: number; startedAt: number };
  /** Until when the root's pid is known to have been the root's. Unset while it still is. */
  exitedAt?: number;
}

/**
 * The trees' processes: those with a mark, those that a root began while its pid was its own,
 * and all that descend from these or share a session with them. A recycled pid is none of these.
 */
export function findMembers(trees: Tree[], table: ProcessRow[]): ProcessRow[] {
  const marks = new Set(trees.map((tree) => tree.mark));
  const byRoot = Map.groupBy(trees, (tree) => tree.root?.pid);
  const isMarked = ({ mark }: ProcessRow): boolean =>
    mark !== undefined && (marks.has(mark) || marks.has(mark.replace(/\.\d+$/, '')));
  const rootsAt = (pid: number | undefined, time: number): Tree[] =>
    (pid === undefined ? [] : (byRoot.get(pid) ?? [])).filter(
      ({ exitedAt = Infinity }) => time <= exitedAt + clockSlackMs,
    );
  const isBegunByRoot = ({ pid, session, parent, startedAt }: ProcessRow): boolean =>
    [pid, session].some((id) => rootsAt(id, startedAt).length > 0) ||
    rootsAt(parent, startedAt).some(
      ({ root }) => root && startedAt >= root.startedAt - clockSlackMs,
    );

  const others = table.filter((row) => row.pid !== process.pid);
  const children = Map.groupBy(others, (row) => row.parent);
  const sessions = Map.groupBy(others, (row) => row.session);
  const members = new Set(others.filter((row) => isMarked(row) || isBegunByRoot(row)));
  for (const { pid, session, startedAt } of members) {
    // Windows keeps a dead parent's pid, which a younger process may have by now.
    for (const child of children.get(pid) ?? [])
      if (child.startedAt >= startedAt) members.add(child);
    const isOurs = session !== undefined && (session === pid || byRoot.has(session));
    if (isOurs) for (const fellow of sessions.get(session) ?? []) members.add(fellow);
  }
  return [...members];
}
