import { Failure } from '../../platform/errors.ts';
import { isFolder } from '../../platform/paths.ts';
import type { Caller } from './caller.ts';

/** The folder of a call that names none. Undefined if the user has to pick one. */
export function findDefaultRoot(
  caller: Caller,
  reachable: string[],
  onlyReads: boolean,
): string | undefined {
  const [firstNamed] = caller.namedFolders;
  // A read may go on in the next named folder. A change meant for a missing one must not.
  if (firstNamed) return (onlyReads && caller.namedFolders.find(isFolder)) || firstNamed;
  if (caller.project) return caller.workingFolder;
  if (reachable.length <= 1) return reachable[0];
  throw new Failure(
    'invalid_arguments',
    `Several folders are in reach, so name one as the root: ${reachable.join(', ')}.`,
  );
}
