import path from 'node:path';
import type { Level } from '../../contract/access.ts';
import type { Gate } from '../../core/access/gate.ts';
import { isFolder, isInside, lineage, realPathOf } from '../../core/access/paths.ts';
import { Failure } from '../../core/failure.ts';
import type { LaunchRequest } from '../../core/process/launch.ts';
import type { Call } from '../tool.ts';
import type { ShellServices } from './shell-services.ts';

export interface FileGrant {
  gate: Gate;
  place: string;
}

export type CommandGrant = Required<
  Pick<LaunchRequest, 'caller' | 'cwd' | 'level' | 'environment'>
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
  folder: string | undefined,
  { caller, signal }: Call,
): Promise<CommandGrant> {
  const level = 'full';
  const { root: cwd } = await access.enter(caller, { level, folder }, signal);
  return { caller, cwd, level, environment: await launcher.environmentFor(caller) };
}

/** For a tool that touches no folder. It is for connections that the person has let in somewhere. */
export async function enterAnywhere(
  { access }: ShellServices,
  { caller, signal }: Call,
): Promise<void> {
  if (access.reach(caller).folders.length === 0)
    await access.enter(caller, { level: 'read' }, signal);
}
