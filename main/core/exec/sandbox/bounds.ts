import path from 'node:path';
import { commandLevel, covers, type Level } from '../../../contract/access.ts';
import { isInside } from '../../../platform/paths.ts';
import type { Access } from '../../access/access.ts';
import type { Caller } from '../../access/caller.ts';
import { ownLevelAt } from '../../access/effective-level.ts';
import { findRepositoryOfWorktree } from '../../access/project.ts';

/** The folders that a connection reaches, as its sandbox sees them. The innermost one decides. */
export interface SandboxBounds {
  writable: string[];
  readOnly: string[];
  /** Out of reach, though inside a folder that is not. */
  hidden?: string[] | undefined;
  /** The `.git` of a worktree's repository, where its commits go. */
  repository?: string | undefined;
}

/** What a program was started under. */
export interface Authorization {
  cwd: string;
  level: Level;
  /** Unset if it is not confined. */
  bounds?: SandboxBounds | undefined;
}

/** For a folder in which the caller may run commands. Only `full` gets out of the sandbox. */
export function authorizationAt(access: Access, caller: Caller, cwd: string): Authorization {
  if (access.hasLevel(caller, cwd, 'full')) return { cwd, level: 'full' };
  const origin = caller.project && findRepositoryOfWorktree(caller.project);
  return { cwd, level: commandLevel, bounds: findBounds(access, caller, origin) };
}

/** A running sandbox cannot be narrowed, so it must end if it can do what the caller no longer may. */
export function isStillAuthorized(
  access: Access,
  caller: Caller,
  { cwd, level, bounds }: Authorization,
): boolean {
  if (!access.hasLevel(caller, cwd, level)) return false;
  if (!bounds) return true;
  const now = findBounds(access, caller, bounds.repository && path.dirname(bounds.repository));
  if (now.hidden?.some((folder) => !bounds.hidden?.includes(folder))) return false;
  if (!bounds.readOnly.every((folder) => access.hasLevel(caller, folder, 'read'))) return false;
  const filePaths = [...bounds.writable, ...now.readOnly];
  return (
    filePaths.every((filePath) => !mayWrite(bounds, filePath) || mayWrite(now, filePath)) &&
    (!bounds.repository || bounds.repository === now.repository)
  );
}

/** `origin` is the main checkout, if the project is a worktree. */
function findBounds(access: Access, caller: Caller, origin: string | undefined): SandboxBounds {
  const reach = access.reach(caller);
  const { project } = caller;
  const folders = [...new Set([...reach.boundaries, ...(project ? [project] : [])])];
  const {
    writable = [],
    readOnly = [],
    hidden,
  } = Object.groupBy(
    folders.filter((folder) => reach.folders.some((outer) => isInside(outer, folder))),
    (folder) => {
      if (reach.hasLevel(folder, 'write')) return 'writable';
      return reach.hasLevel(folder, 'read') ? 'readOnly' : 'hidden';
    },
  );
  const isOpen =
    origin &&
    project &&
    writable.includes(project) &&
    covers(ownLevelAt(reach.grants, origin) ?? 'write', 'write');
  return { writable, readOnly, hidden, repository: isOpen ? path.join(origin, '.git') : undefined };
}

function mayWrite({ writable, readOnly }: SandboxBounds, filePath: string): boolean {
  const depthIn = (folders: string[]): number =>
    Math.max(0, ...folders.filter((each) => isInside(each, filePath)).map((each) => each.length));
  return depthIn(writable) > depthIn(readOnly);
}
