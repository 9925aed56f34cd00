import path from 'node:path';
import { commandLevel, type Level } from '../../contract/access.ts';
import { findDefaultRoot } from '../../core/access/default-root.ts';
import type { Gate } from '../../core/access/gate.ts';
import { isFolder, isInside, lineage, realPathOf } from '../../core/access/paths.ts';
import { Failure } from '../../core/failure.ts';
import type { LaunchRequest } from '../../core/process/launch.ts';
import { termsAt } from '../../core/sandbox/bounds.ts';
import type { Call } from '../tool.ts';
import type { ShellServices } from './shell-services.ts';

export interface FileGrant {
  gate: Gate;
  place: string;
}

export type CommandGrant = Pick<
  LaunchRequest,
  'caller' | 'cwd' | 'level' | 'bounds' | 'environment'
>;

/** For a tool that takes one absolute path. A symlink counts as the place where it ends. */
export async function enterFile(
  { access }: ShellServices,
  given: string,
  level: Level,
  { caller, signal }: Call,
): Promise<FileGrant> {
  if (!path.isAbsolute(given)) {
    const example = path.resolve(caller.workingFolder, given);
    throw new Failure(
      'invalid_path',
      `"${given}" is not an absolute path. Did you mean ${example}?`,
    );
  }
  const place = realPathOf(given);
  const folder =
    access.reach(caller).folders.find((each) => isInside(each, place)) ??
    lineage(place).find(isFolder);
  return { gate: await access.enter(caller, { level, folder, paths: [place] }, signal), place };
}

export async function enterForCommand(
  { access, launcher }: ShellServices,
  folder = '.',
  { caller, signal }: Call,
): Promise<CommandGrant> {
  const base = path.isAbsolute(folder)
    ? folder
    : findDefaultRoot(caller, access.reach(caller).folders, false);
  const isApproved =
    base && access.holds(caller, realPathOf(path.resolve(base, folder)), commandLevel);
  const problem = isApproved ? undefined : await launcher.sandbox.problem();
  const need = { level: problem ? 'full' : commandLevel, folder } as const;
  const { root } = await access.enter(caller, need, signal).catch((error: unknown) => {
    const isAsking = error instanceof Failure && error.code === 'approval_required';
    throw isAsking && problem ? new Failure(error.code, `${problem} ${error.message}`) : error;
  });
  const terms = termsAt(access, caller, root);
  return { caller, ...terms, environment: await launcher.environmentFor(caller, terms) };
}

/** For a tool that touches no folder. It is for connections that the person has let in somewhere. */
export async function enterAnywhere(
  { access }: ShellServices,
  { caller, signal }: Call,
): Promise<void> {
  if (access.reach(caller).folders.length === 0)
    await access.enter(caller, { level: 'read' }, signal);
}
