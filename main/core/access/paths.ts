import { lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { Failure, isMissing } from '../failure.ts';
import { plainSpelling } from './spelling.ts';

const maxLinks = 40;

/**
 * Where a path really leads, in the disk's own spelling. Its end need not exist yet, and a
 * dangling symlink counts as the place that it points to.
 */
export function realPathOf(given: string, linksFollowed = 0): string {
  if (linksFollowed > maxLinks)
    throw new Failure('invalid_path', `${given} is a loop of symlinks.`);
  const absolute = plainSpelling(path.resolve(given));
  const whole = existingRealPath(absolute);
  if (whole) return whole;

  const nearest = lineage(absolute).find(isThere);
  if (!nearest) return absolute;
  const rest = absolute.slice(nearest.length);
  const real = existingRealPath(nearest);
  const place = path.join(real ?? danglesTo(nearest, linksFollowed), rest);
  return real && plainSpelling(place) === absolute ? place : realPathOf(place, linksFollowed + 1);
}

function existingRealPath(place: string): string | undefined {
  try {
    return realpathSync.native(place);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Asked for each name of a missing path, so it must be cheap: it follows no link and rarely throws. */
function isThere(place: string): boolean {
  try {
    return lstatSync(place, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

/** One that was removed just now gives its own place. */
function danglesTo(link: string, linksFollowed: number): string {
  const folder = realPathOf(path.dirname(link), linksFollowed + 1);
  return path.resolve(folder, linkTarget(link) ?? path.basename(link));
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
