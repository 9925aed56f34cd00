import path from 'node:path';
import { commandLevel, covers, type Level } from '../../contract/access.ts';
import type { Access } from '../access/access.ts';
import type { Caller } from '../access/caller.ts';
import { isInside } from '../access/paths.ts';
import { findRepositoryOfWorktree } from '../access/project.ts';

/** The folders that a connection reaches, as its sandbox sees them. The innermost one decides. */
export interface Bounds {
  writable: string[];
  readOnly: string[];
  /** The `.git` of a worktree's repository, where its commits go. */
  repository?: string | undefined;
}

/** What a program was started under. */
export interface Terms {
  cwd: string;
  level: Level;
  /** Unset if it is not confined. */
  bounds?: Bounds | undefined;
}

/** For a folder in which the caller may run commands. Only `full` gets out of the sandbox. */
export function termsAt(access: Access, caller: Caller, cwd: string): Terms {
  if (access.holds(caller, cwd, 'full')) return { cwd, level: 'full' };
  return { cwd, level: commandLevel, bounds: findBounds(access, caller) };
}

/** A running sandbox cannot be narrowed, so it must end if it can write where the caller no longer may. */
export function termsStand(access: Access, caller: Caller, { cwd, level, bounds }: Terms): boolean {
  if (!access.holds(caller, cwd, level)) return false;
  if (!bounds) return true;
  const now = findBounds(access, caller);
  const places = [...bounds.writable, ...now.readOnly];
  return (
    places.every((place) => !mayWrite(bounds, place) || mayWrite(now, place)) &&
    (!bounds.repository || bounds.repository === now.repository)
  );
}

function findBounds(access: Access, caller: Caller): Bounds {
  const reach = access.reach(caller);
  const { project } = caller;
  const roots = reach.approved.map((root) => root.path);
  const places = [...new Set([...reach.folders, ...roots, ...(project ? [project] : [])])];
  const { writable = [], readOnly = [] } = Object.groupBy(
    places.filter((place) => reach.rootAt(place)),
    (place) => (covers(reach.rootAt(place)?.level, 'write') ? 'writable' : 'readOnly'),
  );
  const origin = project && writable.includes(project) && findRepositoryOfWorktree(project);
  const isOpen =
    origin && reach.approved.findLast((root) => isInside(root.path, origin))?.level !== 'read';
  return { writable, readOnly, repository: isOpen ? path.join(origin, '.git') : undefined };
}

function mayWrite({ writable, readOnly }: Bounds, place: string): boolean {
  const depthIn = (folders: string[]): number =>
    Math.max(0, ...folders.filter((each) => isInside(each, place)).map((each) => each.length));
  return depthIn(writable) > depthIn(readOnly);
}
