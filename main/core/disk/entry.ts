import { mebibyte } from '../../platform/units.ts';
import { sha256Of } from './digest.ts';
import type { Xattrs } from './xattrs.ts';

/** A missing mode or owner is left to the umask and the system. */
export interface Permissions {
  mode?: number | undefined;
  uid?: number | undefined;
  gid?: number | undefined;
  xattrs?: Xattrs | undefined;
}

export interface FileVersion extends Permissions {
  kind: 'file';
  sha256: string;
  size: number;
  /** If they are not in memory, they are in the content store. */
  bytes?: Buffer | undefined;
  /** The path of a file that can be linked into place instead of being written. */
  movedFrom?: string | undefined;
  /** Of the file that it was read from, if that is sure to change with the file. */
  stamp?: number | undefined;
}

export interface FileEntry extends FileVersion {
  bytes: Buffer;
}

interface FolderVersion extends Permissions {
  kind: 'folder';
  /** What is in it is not recorded. */
  isExcluded?: true | undefined;
}

/** A `.git` folder as a whole. */
export interface RepositoryVersion {
  kind: 'repository';
  /** A hash of its HEAD and refs. */
  refs: string;
  /** The name of its copy in the content store. */
  copy?: string | undefined;
}

/** What is at a path. */
export type DiskEntry =
  | { kind: 'absent' }
  | FileVersion
  | FolderVersion
  | { kind: 'symlink'; target: string }
  | RepositoryVersion
  /** Too large, unreadable, or no regular file. `stamp` tells when it changes. */
  | { kind: 'unsaved'; reason: string; stamp: number };

export interface Change {
  path: string;
  before: DiskEntry;
  after: DiskEntry;
  /** The last step that touched the path, if a batch did. */
  stepId?: string | undefined;
  operation?: string | undefined;
}

export const absent = { kind: 'absent' } as const;

export const maxCopyBytes = 32 * mebibyte;
export const maxChangeBytes = 16 * mebibyte;

/** Whatever their modes. */
export function isSameContent(left: DiskEntry, right: DiskEntry): boolean {
  return left.kind === right.kind && contentKey(left) === contentKey(right);
}

export function isSameVersion(left: DiskEntry, right: DiskEntry): boolean {
  const [leftMode, rightMode] = [modeOf(left), modeOf(right)];
  return isSameContent(left, right) && (leftMode ?? rightMode) === (rightMode ?? leftMode);
}

export function modeOf(entry: DiskEntry): number | undefined {
  return entry.kind === 'file' || entry.kind === 'folder' ? entry.mode : undefined;
}

function contentKey(entry: DiskEntry): string | number | undefined {
  if (entry.kind === 'file') return entry.sha256;
  if (entry.kind === 'symlink') return entry.target;
  if (entry.kind === 'repository') return entry.refs;
  return entry.kind === 'unsaved' ? entry.stamp : undefined;
}

export function permissionsOf({ mode, uid, gid, xattrs }: Permissions): Permissions {
  return { mode, uid, gid, xattrs };
}

export async function fileEntry(
  bytes: Buffer,
  { mode, uid, gid, xattrs }: Permissions,
): Promise<FileEntry> {
  const sha256 = await sha256Of(bytes);
  return { kind: 'file', sha256, size: bytes.length, mode, uid, gid, xattrs, bytes };
}

/** As it is stored: without what only makes sense in memory. */
export function serializeEntry(entry: DiskEntry): string {
  return JSON.stringify(
    entry.kind === 'file'
      ? { ...entry, bytes: undefined, movedFrom: undefined, stamp: undefined }
      : entry,
  );
}
