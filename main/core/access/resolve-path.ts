import path from 'node:path';
import { Failure } from '../../platform/errors.ts';
import {
  displayPath,
  isInside,
  linkTarget,
  pathAndParents,
  realPathOf,
} from '../../platform/paths.ts';

const separators = process.platform === 'win32' ? /[\\/]/ : '/';

/** The real path of `given`, which must lead down from `root` through no symlink. */
export function resolveInRoot(root: string, given: string): string {
  if (given.includes('\0'))
    throw new Failure('invalid_path', 'A path cannot hold a NUL character.');
  const joined = path.resolve(root, given);
  const real = realPathOf(joined);
  const fault = findFault(root, given, joined, real);
  if (!fault) return real;

  const advice = isInside(root, real)
    ? `Use "${displayPath(root, real)}".`
    : 'It leads outside the root; to work in another folder, name that as the root.';
  throw new Failure(
    'invalid_path',
    `"${given}" ${fault}, but paths are relative to the root ${root}. ${advice}`,
  );
}

function findFault(root: string, given: string, joined: string, real: string): string | undefined {
  if (path.parse(given).root !== '') return 'is absolute';
  if (given.split(separators).includes('..')) return 'has ".."';
  if (real === joined) return undefined;
  // Another letter case or a short name also makes the two differ, and those are fine.
  const hasLink = pathAndParents(joined).some((filePath) => linkTarget(filePath) !== undefined);
  return hasLink || !isInside(root, real) ? 'goes through a symlink' : undefined;
}
