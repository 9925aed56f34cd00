import path from 'node:path';
import { commandLevel, type Level } from '../../contract/access.ts';
import { findDefaultRoot } from '../../core/access/default-root.ts';
import type { PathGuard } from '../../core/access/path-guard.ts';
import { defaultShell } from '../../core/exec/commands/interpreters.ts';
import type { LaunchRequest } from '../../core/exec/launcher.ts';
import { authorizationAt } from '../../core/exec/sandbox/bounds.ts';
import type { UnsandboxedCommand } from '../../core/exec/sandbox/unsandboxed.ts';
import { Failure } from '../../platform/errors.ts';
import { isFolder, isInside, pathAndParents, realPathOf } from '../../platform/paths.ts';
import type { Call } from '../tool.ts';
import type { ShellServices } from './shell-services.ts';

export interface FileAccess {
  guard: PathGuard;
  filePath: string;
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

/** For a tool that takes one absolute path. A symlink is checked at its target. */
export async function authorizeFile(
  { access }: ShellServices,
  given: string,
  level: Level,
  { caller, signal }: Call,
): Promise<FileAccess> {
  if (!path.isAbsolute(given)) {
    const example = path.resolve(caller.workingFolder, given);
    throw new Failure(
      'invalid_path',
      `"${given}" is not an absolute path. Did you mean ${example}?`,
    );
  }
  const filePath = realPathOf(given);
  const purpose = `${level === 'read' ? 'read' : 'change'} ${filePath}`;
  const folder =
    access.reach(caller).folders.find((each) => isInside(each, filePath)) ??
    pathAndParents(filePath).find(isFolder);
  return {
    guard: await access.authorize(caller, { level, folder, paths: [filePath], purpose }, signal),
    filePath,
  };
}

export async function authorizeCommand(
  { access, launcher, unsandboxed }: ShellServices,
  { cwd: folder = '.', command, shell = defaultShell, job, ...options }: CommandArguments,
  { caller, signal }: Call,
): Promise<CommandAccess> {
  const base = path.isAbsolute(folder)
    ? folder
    : findDefaultRoot(caller, access.reach(caller).folders, false);
  const isApproved =
    base && access.hasLevel(caller, realPathOf(path.resolve(base, folder)), commandLevel);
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
  const environment = await launcher.environmentFor(caller);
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
