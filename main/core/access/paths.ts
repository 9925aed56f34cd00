import { readlinkSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { Failure, isMissing } from '../failure.ts';
import { plainSpelling } from './spelling.ts';

const maxLinks = 40;
/** Resolving a path that does not exist takes time by the square of its depth. */
const maxDepth = 256;

/**
 * Where a path really leads, in the disk's own spelling. Its end need not exist yet, and a
 * dangling symlink counts as the place that it points to.
 */
export function realPathOf(given: string, linksFollowed = 0): string {
  if (linksFollowed > maxLinks)
    throw new Failure('invalid_path', `${given} is a loop of symlinks.`);
  const absolute = plainSpelling(path.resolve(given));
  if (absolute.length > 2 * maxDepth && absolute.split(path.sep).length > maxDepth + 1)
    throw new Failure('invalid_path', `A path can be at most ${maxDepth} names deep.`);
  try {
    return realpathSync.native(absolute);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  const parent = path.dirname(absolute);
  if (parent === absolute) return absolute;
  const realParent = realPathOf(parent, linksFollowed);
  const place = path.join(realParent, path.basename(absolute));
  const target = linkTarget(place);
  if (target === undefined) return place;
  return realPathOf(path.resolve(realParent, target), linksFollowed + 1);
}

export function linkTarget(place: string): string | undefined {
  try {
    return readlinkSync(place);
  } catch {
    return undefined;
  }
}

/** True for the folder itself too. Both must be real paths. */
export function isInside(folder: string, place: string): boolean {
  if (!place.startsWith(folder)) return false;
  const { length } = folder;
  return place.length === length || place[length] === path.sep || folder.endsWith(path.sep);
}

/** How results name a place: from the root with forward slashes, or whole if it lies outside. */
export function shownPath(root: string, place: string): string {
  if (!isInside(root, place)) return place;
  const rest = place.slice(root.endsWith(path.sep) ? root.length : root.length + 1);
  return rest.replaceAll(path.sep, '/') || '.';
}

/** The place itself, then each folder above it. */
export function* lineage(place: string): Generator<string> {
  for (let current = place, last = ''; current !== last; current = path.dirname(last)) {
    yield (last = current);
  }
}

export function isFolder(place: string): boolean {
  try {
    return statSync(place).isDirectory();
  } catch {
    return false;
  }
}
