import { closeSync, readlinkSync, readSync, type Stats } from 'node:fs';
import path from 'node:path';
import { Failure } from '../../platform/errors.ts';
import { mebibyte } from '../../platform/units.ts';
import { absent, fileEntry, maxCopyBytes, type DiskEntry, type FileEntry } from './entry.ts';
import { openNoFollow } from './open-no-follow.ts';
import { notAFile, readAsync, smallFileBytes } from './read-file.ts';
import { readRepository } from './repository.ts';
import { stampOf } from './stamp.ts';
import { statOf } from './stat.ts';
import { readXattrs, type Xattrs } from './xattrs.ts';

/** What is at a path, with a file's bytes. They are read into `reusable` if they fit. */
export async function readEntry(
  filePath: string,
  stats = statOf(filePath),
  maxBytes = maxCopyBytes,
  reusable?: Buffer,
): Promise<DiskEntry> {
  if (!stats) return absent;
  if (stats.isSymbolicLink()) return { kind: 'symlink', target: readlinkSync(filePath) };
  const permissions = { mode: stats.mode & 0o7777, uid: stats.uid, gid: stats.gid };
  if (stats.isDirectory()) {
    const isRepository = path.basename(filePath) === '.git';
    return isRepository
      ? readRepository(filePath)
      : { kind: 'folder', ...permissions, xattrs: xattrsOfFolder(filePath) };
  }
  if (!stats.isFile()) return unsaved(stats, 'it is not a regular file');
  if (stats.size > maxBytes) return unsaved(stats, `it is over ${maxBytes / mebibyte} MiB`);

  const stamp = stampOf(stats);
  const descriptor = openNoFollow(filePath);
  try {
    const bytes =
      reusable && stats.size <= reusable.length
        ? reusable.subarray(0, stats.size)
        : Buffer.allocUnsafe(stats.size);
    const size =
      bytes.length <= smallFileBytes
        ? readSync(descriptor, bytes, 0, bytes.length, 0)
        : (await readAsync(descriptor, bytes, 0, bytes.length, 0)).bytesRead;
    const xattrs = readXattrs(descriptor);
    const entry = await fileEntry(bytes.subarray(0, size), { ...permissions, xattrs });
    if (stamp > 0) entry.stamp = stamp;
    return entry;
  } finally {
    closeSync(descriptor);
  }
}

function xattrsOfFolder(folder: string): Xattrs | undefined {
  try {
    using cleanUp = new DisposableStack();
    return readXattrs(cleanUp.adopt(openNoFollow(folder), closeSync));
  } catch {
    // One that cannot be opened cannot be moved or removed either.
    return undefined;
  }
}

export function unsaved(stats: Stats, reason: string): DiskEntry {
  return { kind: 'unsaved', reason, stamp: Math.abs(stampOf(stats)) };
}

/** Throws unless `readEntry` found a regular file that it could load. */
export function loadedFile(name: string, entry: DiskEntry): FileEntry {
  if (entry.kind === 'file' && entry.bytes) return { ...entry, bytes: entry.bytes };
  if (entry.kind === 'unsaved' && entry.reason.endsWith('MiB'))
    throw new Failure('too_large', `${name} is too large: ${entry.reason}.`);
  throw notAFile(name, entry.kind === 'folder' || entry.kind === 'repository');
}
