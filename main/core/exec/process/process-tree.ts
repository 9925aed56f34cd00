import type { ProcessRow } from './process-row.ts';

/** Every started program has this variable, and hands it down wherever its children go. */
export const treeMarkVariable = 'DECKHAND_TREE';

/** Start times come from the kernel's clock, not ours. */
const clockSlackMs = 100;

/** A started program and all that it starts in turn. */
export interface ProcessTree {
  /** The value of `treeMarkVariable`. `a` also matches `a.1`, `a.2` and so on. */
  mark: string;
  root?: { pid: number; startedAt: number };
  /** When the root process exited. After that its pid may have been reused. */
  exitedAt?: number;
}

interface TableIndex {
  others: ProcessRow[];
  children: Map<number, ProcessRow[]>;
  sessions: Map<number | undefined, ProcessRow[]>;
}

/** Many trees may be looked for in one table. */
const indexes = new WeakMap<ProcessRow[], TableIndex>();

function indexOf(table: ProcessRow[]): TableIndex {
  let index = indexes.get(table);
  if (index) return index;
  const others = table.filter((row) => row.pid !== process.pid);
  index = {
    others,
    children: Map.groupBy(others, (row) => row.parent),
    sessions: Map.groupBy(others, (row) => row.session),
  };
  indexes.set(table, index);
  return index;
}

/**
 * The processes that carry a tree's mark or were started by its root, with their descendants and
 * sessions. A reused pid does not match.
 */
export function findMembers(trees: ProcessTree[], table: ProcessRow[]): ProcessRow[] {
  const marks = new Set(trees.map((tree) => tree.mark));
  const byRoot = Map.groupBy(trees, (tree) => tree.root?.pid);
  const isMarked = ({ mark }: ProcessRow): boolean =>
    mark !== undefined && (marks.has(mark) || marks.has(mark.replace(/\.\d+$/, '')));
  const rootsAt = (pid: number | undefined, time: number): ProcessTree[] =>
    (pid === undefined ? [] : (byRoot.get(pid) ?? [])).filter(
      ({ exitedAt = Infinity }) => time <= exitedAt + clockSlackMs,
    );
  const isStartedByRoot = ({ pid, session, parent, startedAt }: ProcessRow): boolean =>
    [pid, session].some((id) => rootsAt(id, startedAt).length > 0) ||
    rootsAt(parent, startedAt).some(
      ({ root }) => root && startedAt >= root.startedAt - clockSlackMs,
    );

  const { others, children, sessions } = indexOf(table);
  const members = new Set(others.filter((row) => isMarked(row) || isStartedByRoot(row)));
  for (const { pid, session, startedAt } of members) {
    // A pid may pass to a younger process while the table is being read.
    for (const child of children.get(pid) ?? [])
      if (child.startedAt >= startedAt) members.add(child);
    const isOurs = session !== undefined && (session === pid || byRoot.has(session));
    if (isOurs) for (const sibling of sessions.get(session) ?? []) members.add(sibling);
  }
  return [...members];
}
