import { lstatSync, type Stats } from 'node:fs';
import { Failure, isMissing } from '../../platform/errors.ts';
import { mebibyte } from '../../platform/units.ts';
import { sha256Of } from './digest.ts';
import { notAFile, readChunks } from './read-file.ts';

/** A missing mode or owner is left to the umask and the system. */
export interface Permissions {
  mode?: number | undefined;
  uid?: number | undefined;
  gid?: number | undefined;
}

export interface FileVersion extends Permissions {
  kind: 'file';
  sha256: string;
}

export interface FileEntry extends FileVersion {
  bytes: Buffer;
}

type NoFile = { kind: 'absent' } | ({ kind: 'folder' } & Permissions);

/** What is at a path. */
export type DiskEntry = FileEntry | NoFile;

/** A `DiskEntry` without the file's bytes. */
export type EntryVersion = FileVersion | NoFile;

export interface Change<State extends EntryVersion = DiskEntry> {
  path: string;
  before: State;
  after: State;
  /** The last step that touched the path. */
  stepId: string;
  operation: string;
}

export const absent = { kind: 'absent' } as const;
export const maxCopyBytes = 32 * mebibyte;
export const maxChangeBytes = 16 * mebibyte;

export function isSameVersion(left: EntryVersion, right: EntryVersion): boolean {
  if (left.kind === 'file' && right.kind === 'file') return left.sha256 === right.sha256;
  return left.kind === right.kind;
}

export async function fileEntry(
  bytes: Buffer,
  { mode, uid, gid }: Permissions,
): Promise<FileEntry> {
  return { kind: 'file', bytes, sha256: await sha256Of(bytes), mode, uid, gid };
}

export async function readEntry(filePath: string, stats = statOf(filePath)): Promise<DiskEntry> {
  if (!stats) return absent;
  const permissions = { mode: stats.mode & 0o7777, uid: stats.uid, gid: stats.gid };
  if (stats.isDirectory()) return { kind: 'folder', ...permissions };
  if (!stats.isFile()) throw notAFile(filePath, false);
  assertSizeWithin(maxCopyBytes, stats.size, filePath);
  const chunks = await Array.fromAsync(readChunks(filePath));
  return fileEntry(
    chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks),
    permissions,
  );
}

export function statOf(filePath: string): Stats | undefined {
  try {
    return lstatSync(filePath, { throwIfNoEntry: false });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

export function assertSizeWithin(limit: number, size: number, subject: string): void {
  if (size <= limit) return;
  const text = `${subject} comes to ${size} bytes, over the limit of ${limit / mebibyte} MiB.`;
  throw new Failure('too_large', text);
}
