import type { Stats } from 'node:fs';
import { statOf } from './stat.ts';

/** How long after a write a second one can still leave a file's times as they are. */
const fineTickMs = 50;
const coarseTickMs = 2000;

/**
 * One number that changes whenever the file does. It includes `ctime`, because tools restore
 * `mtime`. It is negative if the file is so fresh that the next write might not change it.
 */
export function stampOf({ ctimeMs, mtimeMs, size, ino, mode }: Stats): number {
  let [high, low] = [mode, 0];
  for (const value of [ctimeMs * 1000, mtimeMs * 1000, size, ino]) {
    high = Math.imul(high ^ (value / 2 ** 32), 0x9e3779b1) ^ (low >>> 15);
    low = Math.imul(low ^ value, 0x85ebca6b) + high;
    high = Math.imul(high ^ (low >>> 13) ^ value, 0xc2b2ae35);
  }
  const stamp = (high >>> 12) * 2 ** 32 + (low >>> 0) + 1;
  const tickMs = ctimeMs % 1000 === 0 ? coarseTickMs : fineTickMs;
  return Date.now() - ctimeMs < tickMs ? -stamp : stamp;
}

/** Tells a folder from another that took its name later. Undefined if there is no folder. */
export function folderIdentity(folder: string): string | undefined {
  const stats = statOf(folder);
  if (!stats?.isDirectory()) return undefined;
  // Linux reuses an inode number at once, and NTFS a birth time. A disk without those reports zero.
  const birth = process.platform === 'linux' && Math.round(stats.birthtimeMs * 1000);
  return String(birth || stats.ino);
}

/** The stamp of a file whose name is not UTF-8, and so cannot be opened. */
export const unopenableStamp = 1;
