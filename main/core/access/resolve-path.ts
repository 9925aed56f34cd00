import { readdirSync } from 'node:fs';
import path from 'node:path';
import { Failure } from '../../platform/errors.ts';
import { expandHome } from '../../platform/home-path.ts';
import { isFolder, realPathOf } from '../../platform/paths.ts';
import { isAscii } from '../../platform/strings.ts';
import { statOf } from '../disk/stat.ts';

const separators = process.platform === 'win32' ? /[\\/]/ : '/';

/** The real path that a tool's argument names: relative to `base`, absolute, or from `~`. */
export function resolvePath(base: string, given: string): string {
  if (given.includes('\0'))
    throw new Failure('invalid_path', 'A path cannot hold a NUL character.');
  if (process.platform === 'win32' && /^[a-z]:(?![\\/])/i.test(given))
    throw new Failure('invalid_path', `"${given}" names a drive, but no folder on it.`);
  const expanded = expandHome(given);
  if (isAscii(expanded) && !expanded.includes('..'))
    return realPathOf(path.resolve(base, expanded));

  // Name by name, because `..` after a symlink leads up from its target.
  const { root } = path.parse(expanded);
  let current = path.resolve(base, root);
  for (const name of expanded.slice(root.length).split(separators))
    current =
      name === '..'
        ? path.dirname(realPathOf(current))
        : path.join(current, spellingOnDisk(current, name));
  return realPathOf(current);
}

/** An accented letter may be one code point or two, and a model cannot see which. */
function spellingOnDisk(folder: string, name: string): string {
  if (isAscii(name) || !isFolder(folder) || statOf(path.join(folder, name))) return name;
  return readdirSync(folder).find((each) => each.normalize() === name.normalize()) ?? name;
}
