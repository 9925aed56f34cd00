import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { mebibyte } from '../../platform/units.ts';
import { readGitFile } from '../disk/repository.ts';
import { stampOf } from '../disk/stamp.ts';
import { statOf } from '../disk/stat.ts';

const maxIndexBytes = 256 * mebibyte;
const maxCached = 8;

/** The blob id of each tracked path, which is relative to the repository, with forward slashes. */
export type GitIndex = ReadonlyMap<string, string>;

const cache = new Map<string, { stamp: number; index: GitIndex }>();

/** Where a work tree's git data is: its `.git`, or the folder that a `.git` file points to. */
export function gitFolderOf(workTree: string): string {
  const pointer = /^gitdir: (.*)/.exec(readGitFile(workTree, '.git'))?.[1];
  return path.resolve(workTree, pointer?.trim() ?? '.git');
}

/** Read directly: running git would obey the repository's config, which can name programs. */
export function readGitIndex(workTree: string): GitIndex {
  const gitFolder = gitFolderOf(workTree);
  const file = path.join(gitFolder, 'index');
  try {
    const stats = statOf(file);
    if (!stats?.isFile() || stats.size > maxIndexBytes) return new Map();
    // Git replaces the file, so the stamp is reliable even when it is fresh.
    const stamp = Math.abs(stampOf(stats));
    const known = cache.get(file);
    if (known?.stamp === stamp) return known.index;
    const idBytes = /objectformat\s*=\s*sha256/i.test(readGitFile(gitFolder, 'config')) ? 32 : 20;
    const index = parseGitIndex(readFileSync(file), idBytes);
    cache.delete(file);
    cache.set(file, { stamp, index });
    const [oldest = file] = cache.keys();
    if (cache.size > maxCached) cache.delete(oldest);
    return index;
  } catch {
    // Git cannot use such an index either.
    return new Map();
  }
}

/** See gitformat-index(5). */
function parseGitIndex(bytes: Buffer, idBytes: number): GitIndex {
  const index = new Map<string, string>();
  const [version, count] = [bytes.readUInt32BE(4), bytes.readUInt32BE(8)];
  let previous: Buffer = Buffer.alloc(0);
  for (let entry = 0, start = 12; entry < count; entry += 1) {
    const flagsAt = start + 40 + idBytes;
    let nameAt = flagsAt + (bytes.readUInt16BE(flagsAt) & 0x4000 ? 4 : 2);
    // Version 4 stores how much to drop from the previous name, and what to append.
    let dropped = -1;
    for (let byte = version === 4 ? 0x80 : 0; byte & 0x80; nameAt += 1)
      dropped = (dropped + 1) * 0x80 + ((byte = bytes.readUInt8(nameAt)) & 0x7f);
    const end = bytes.indexOf(0, nameAt);
    if (end === -1) throw new RangeError('The index is cut short.');
    const name = bytes.subarray(nameAt, end);
    previous =
      dropped < 0 ? name : Buffer.concat([previous.subarray(0, previous.length - dropped), name]);
    // "Assume unchanged" and "skip worktree" are how people keep a file's real content out of git.
    const flags = bytes.readUInt32BE(flagsAt);
    const isIgnored = flags >>> 31 || (flags & 0x4000_4000) === 0x4000_4000;
    if (!isIgnored) index.set(previous.toString(), bytes.toString('hex', start + 40, flagsAt));
    start = version === 4 ? end + 1 : start + ((end - start + 8) & ~7);
  }
  return index;
}

/** Git's name for these bytes, or for no file. */
export function blobId(bytes: Buffer | undefined, algorithm = 'sha1'): string {
  return bytes
    ? hash(algorithm, Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]))
    : '0'.repeat(40);
}
