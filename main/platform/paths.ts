import { lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { Failure, isMissing } from './errors.ts';
import { normalizeWindowsPath } from './file-names.ts';

const maxLinks = 40;

/**
 * The real path, in the disk's own letter case. Its end need not exist, and a dangling symlink
 * resolves to its target.
 */
export function realPathOf(given: string, linksFollowed = 0): string {
  if (linksFollowed > maxLinks)
    throw new Failure('invalid_path', `${given} is a loop of symlinks.`);
  const absolute = normalizeWindowsPath(path.resolve(given));
  const whole = existingRealPath(absolute);
  if (whole) return whole;

  const nearest = pathAndParents(absolute).find(entryExists);
  if (!nearest) return absolute;
  const rest = absolute.slice(nearest.length);
  const real = existingRealPath(nearest);
  const filePath = path.join(real ?? danglingTarget(nearest, linksFollowed), rest);
  return real && normalizeWindowsPath(filePath) === absolute
    ? filePath
    : realPathOf(filePath, linksFollowed + 1);
}

function existingRealPath(filePath: string): string | undefined {
  try {
    return realpathSync.native(filePath);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Called for each segment of a missing path, so it must be cheap. */
function entryExists(filePath: string): boolean {
  try {
    return lstatSync(filePath, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

/** A link that was removed just now resolves to its own path. */
function danglingTarget(link: string, linksFollowed: number): string {
  const folder = realPathOf(path.dirname(link), linksFollowed + 1);
  return path.resolve(folder, linkTarget(link) ?? path.basename(link));
}

export function linkTarget(filePath: string): string | undefined {
  try {
    return readlinkSync(filePath);
  } catch {
    return undefined;
  }
}

/** True for the folder itself too. Both must be real paths. */
export function isInside(folder: string, filePath: string): boolean {
  if (!filePath.startsWith(folder)) return false;
  const { length } = folder;
  return filePath.length === length || filePath[length] === path.sep || folder.endsWith(path.sep);
}

/** Relative to the root, with forward slashes, or absolute if it lies outside. */
export function displayPath(root: string, filePath: string): string {
  if (!isInside(root, filePath)) return filePath;
  const rest = filePath.slice(root.endsWith(path.sep) ? root.length : root.length + 1);
  return rest.replaceAll(path.sep, '/') || '.';
}

/** The path itself, then each folder above it. */
export function* pathAndParents(filePath: string): Generator<string> {
  for (let current = filePath, last = ''; current !== last; current = path.dirname(last)) {
    yield (last = current);
  }
}

export function isFolder(filePath: string): boolean {
  try {
    return statSync(filePath).isDirectory();
  } catch {
    return false;
  }
}

/** Without duplicates, and without the folders that lie inside another. */
export function outermost(folders: string[]): string[] {
  return [...new Set(folders)].filter(
    (folder) => !folders.some((other) => other !== folder && isInside(other, folder)),
  );
}

/** A quicker `path.join`, for a normalized folder and one name. */
export function childPath(folder: string, name: string): string {
  return folder.endsWith(path.sep) ? folder + name : folder + path.sep + name;
}
