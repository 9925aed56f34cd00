import { lchownSync, lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { TimeSlice } from '../../platform/async.ts';
import { isMissing } from '../../platform/errors.ts';
import { childPath } from '../../platform/paths.ts';
import { linkOrCopy } from '../disk/repository.ts';
import { statOf } from '../disk/stat.ts';

/**
 * Brings some folders of a repository's copy up to date. Objects that have gone stay, unless
 * `prunes` is set, because their loss may be the start of an `rm -rf`.
 */
export async function mirrorRepository(
  gitFolder: string,
  copy: string,
  folders: Iterable<string>,
  prunes: boolean,
): Promise<void> {
  const timeSlice = new TimeSlice();
  for (const folder of [...folders].toSorted()) {
    const relative = folder.slice(gitFolder.length);
    const holdsObjects = relative.split(path.sep).includes('objects');
    const stats = statOf(folder);
    if (!stats?.isDirectory()) continue;
    const target = copy + relative;
    mkdirSync(target, { recursive: true, mode: stats.mode | 0o700 });
    if (process.getuid?.() === 0) lchownSync(target, stats.uid, stats.gid);

    const extra = new Set(readdirSync(target));
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      // A lock that came back would block git.
      if (entry.name.endsWith('.lock') || entry.name.startsWith('tmp_')) continue;
      const [from, to] = [childPath(folder, entry.name), childPath(target, entry.name)];
      if (extra.delete(entry.name)) {
        if ((holdsObjects && /[\da-f]{38}/.test(entry.name)) || isCurrent(from, to)) continue;
        rmSync(to, { recursive: true });
      }
      if (entry.isDirectory()) mkdirSync(to);
      else await linkOrCopy(from, to).catch(ignoreMissing);
      if (timeSlice.isDue) await timeSlice.yieldIfDue();
    }
    for (const name of holdsObjects && !prunes ? [] : extra)
      await rm(childPath(target, name), { recursive: true });
    await timeSlice.yieldIfDue();
  }
}

function isCurrent(original: string, copy: string): boolean {
  const [from, to] = [statOf(original), lstatSync(copy)];
  if (!from || from.isDirectory() || to.isDirectory())
    return from?.isDirectory() === to.isDirectory();
  if (from.dev === to.dev && to.nlink > 1) return from.ino === to.ino;
  return from.size === to.size && from.ctimeMs < to.mtimeMs;
}

function ignoreMissing(error: unknown): void {
  if (!isMissing(error)) throw error;
}
