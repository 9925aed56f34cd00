import path from 'node:path';
import { commandLevel, type Level } from '../../contract/access.ts';
import { findDefaultRoot } from '../../core/access/default-root.ts';
import { PathGuard } from '../../core/access/path-guard.ts';
import { resolvePath } from '../../core/access/resolve-path.ts';
import { defaultShell } from '../../core/exec/commands/interpreters.ts';
import type { LaunchRequest } from '../../core/exec/launcher.ts';
import { withoutPrompts } from '../../core/exec/process/environment.ts';
import { authorizationAt } from '../../core/exec/sandbox/bounds.ts';
import type { UnsandboxedCommand } from '../../core/exec/sandbox/unsandboxed.ts';
import { Failure } from '../../platform/errors.ts';
import { expandHome } from '../../platform/home-path.ts';
import { isFolder, isInside, pathAndParents, realPathOf } from '../../platform/paths.ts';
import type { Call } from '../tool.ts';
import type { ShellServices } from './shell-services.ts';

export interface FileAccess {
  guard: PathGuard;
  filePath: string;
  /** The folder that the path was given relative to, if it was. */
  base?: string | undefined;
}

export type CommandAccess = Pick<
  LaunchRequest,
  'caller' | 'cwd' | 'level' | 'bounds' | 'environment' | 'command'
>;

interface CommandArguments extends Pick<UnsandboxedCommand, 'command' | 'job'> {
  cwd?: string | undefined;
  shell?: string | undefined;
  unsandboxed?: boolean;
}

/** For a tool that takes one path. A symlink is checked at its target. */
export async function authorizeFile(
  { access }: ShellServices,
  given: string,
  level: Level,
  { caller, signal }: Call,
): Promise<FileAccess> {
  const verb = level === 'read' ? 'read' : 'change';
  const base = path.isAbsolute(expandHome(given))
    ? undefined
    : await access.defaultRoot(caller, { level, purpose: `${verb} ${given}` }, signal);
  const filePath = resolvePath(base ?? '', given);
  const folder =
    access.reach(caller).folders.find((each) => isInside(each, filePath)) ??
    pathAndParents(filePath).find(isFolder);
  const need = { level, folder, paths: [filePath], purpose: `${verb} ${filePath}` };
  return { guard: await access.authorize(caller, need, signal), filePath, base };
}

/** A result names a path as the call did: absolute, or relative. */
export function showPath({ base }: Pick<FileAccess, 'base'>, filePath: string): string {
  return base ? path.relative(base, filePath).replaceAll(path.sep, '/') : filePath;
}

export async function authorizeCommand(
  { access, launcher, unsandboxed }: ShellServices,
  { cwd: folder = '.', command, shell = defaultShell, job, ...options }: CommandArguments,
  { caller, signal }: Call,
): Promise<CommandAccess> {
  const base = path.isAbsolute(expandHome(folder))
    ? folder
    : findDefaultRoot(caller, access.reach(caller).folders, false);
  const isApproved = base && access.hasLevel(caller, resolvePath(base, folder), commandLevel);
  const problem = isApproved ? undefined : await launcher.sandbox.availability.problem();
  const need = {
    level: problem ? 'full' : commandLevel,
    folder,
    purpose: `run: ${command}`,
  } as const;
  const { root } = await access.authorize(caller, need, signal).catch((error: unknown) => {
    const isAsking = error instanceof Failure && error.code === 'approval_required';
    throw isAsking && problem ? new Failure(error.code, `${problem} ${error.message}`) : error;
  });
  if (!access.hasLevel(caller, root, 'full')) {
    await launcher.sandbox.requireNothingHeld(caller, root, signal);
    if (options.unsandboxed)
      await unsandboxed.require(caller, { command, cwd: root, shell, job }, signal);
  }
  const { bounds, ...authorization } = authorizationAt(access, caller, root);
  const own = await launcher.environmentFor(caller);
  const environment = job?.pty ? own : withoutPrompts(own);
  return {
    caller,
    command,
    environment,
    ...authorization,
    bounds: options.unsandboxed ? undefined : bounds,
  };
}

/** For a tool that touches no folder: any approved root will do. */
export async function authorizeAnyRoot(
  { access }: ShellServices,
  purpose: string,
  { caller, signal }: Call,
): Promise<void> {
  if (access.reach(caller).folders.length === 0)
    await access.authorize(caller, { level: 'read', purpose }, signal);
}

/** Logs lie in the state folder, which is closed to tools. This guard lets one of them through. */
export function ownLog(
  { runner, jobs }: ShellServices,
  given: string,
  { caller }: Call,
): FileAccess | undefined {
  if (!path.isAbsolute(given) || !/\.log(\.\d+)?$/.test(given)) return undefined;
  const filePath = realPathOf(given);
  if (!runner.isOutputOf(caller, filePath) && !jobs.isLogFor(caller, filePath)) return undefined;
  const folder = path.dirname(filePath);
  const guard = new PathGuard(caller, folder, {
    rootAt: (each) =>
      each === filePath || each === folder ? { path: folder, level: 'read' } : undefined,
    isSecret: () => false,
  });
  return { guard, filePath };
}
