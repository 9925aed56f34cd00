import { closeSync, fchmodSync, fchownSync, fsync, realpathSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { errorCode, Failure } from '../../platform/errors.ts';
import { libcAsync } from '../../platform/libc.ts';
import { isInside } from '../../platform/paths.ts';
import type { Permissions } from './entry.ts';
import { concurrentChange, descriptorFolder, openNoFollow } from './open-no-follow.ts';
import { statOf } from './stat.ts';
import { writeXattrs } from './xattrs.ts';

const syncDescriptor = promisify(fsync);
const syncfs = libcAsync('int syncfs(int fd)');
const maxOpen = 128;

/**
 * Holds open the folders that a change writes in. On Linux, writes go through the held folder, so
 * swapping it for a symlink cannot redirect them. Elsewhere its path is checked before each use.
 */
export class FolderHandles {
  readonly #descriptors = new Map<string, number>();
  readonly #used = new Set<string>();

  /** The name by which to create, rename or remove `filePath`. */
  at(filePath: string): string {
    const folder = path.dirname(filePath);
    const descriptor = process.platform === 'win32' ? undefined : this.#hold(folder);
    if (descriptorFolder) return `${descriptorFolder}/${descriptor}/${path.basename(filePath)}`;
    if (realpathSync.native(folder) !== folder) throw concurrentChange(folder);
    return filePath;
  }

  /** By descriptor, because `chmod` follows a symlink. Windows has no modes for folders. */
  setPermissions(folder: string, { mode, uid, gid, xattrs }: Permissions): void {
    if (process.platform === 'win32' || mode === undefined) return;
    const descriptor = this.#hold(folder);
    if (process.getuid?.() === 0 && uid !== undefined && gid !== undefined)
      fchownSync(descriptor, uid, gid);
    if (xattrs) writeXattrs(descriptor, xattrs);
    fchmodSync(descriptor, mode);
  }

  /** For a folder that was removed, whose name may be used again. */
  forget(folder: string): void {
    this.#release(folder);
    this.#used.delete(folder);
  }

  /** For a folder that was renamed, and all that it holds. */
  moved(from: string, to: string): void {
    for (const folder of [...this.#used].filter((each) => isInside(from, each))) {
      this.forget(folder);
      this.#used.add(to + folder.slice(from.length));
    }
  }

  /** A rename is only on the disk once its folder is. */
  async sync(): Promise<void> {
    const folders = [...this.#used];
    for (let start = 0; start < folders.length; start += maxOpen) {
      // Otherwise opening one could close another of the same group.
      if (folders.length > maxOpen) this.close();
      await syncAll(folders.slice(start, start + maxOpen).map((folder) => this.#hold(folder)));
    }
  }

  /** Linux only. For thousands of files, this is many times quicker than syncing each. */
  async syncFileSystems(): Promise<void> {
    const byDevice = new Map(Array.from(this.#used, (folder) => [statOf(folder)?.dev, folder]));
    for (const folder of byDevice.values()) {
      if ((await syncfs(this.#hold(folder))) !== 0)
        throw new Failure('failed', `The disk that holds ${folder} could not be synced.`);
    }
  }

  close(): void {
    for (const folder of this.#descriptors.keys()) this.#release(folder);
  }

  #hold(folder: string): number {
    const held = this.#descriptors.get(folder);
    if (held !== undefined) return held;
    const descriptor = openNoFollow(folder);
    this.#descriptors.set(folder, descriptor);
    this.#used.add(folder);
    const [oldest = folder] = this.#descriptors.keys();
    if (this.#descriptors.size > maxOpen) this.#release(oldest);
    return descriptor;
  }

  #release(folder: string): void {
    const descriptor = this.#descriptors.get(folder);
    if (descriptor !== undefined) closeSync(descriptor);
    this.#descriptors.delete(folder);
  }
}

/** Concurrent syncs let the file system merge them into one commit. */
export async function syncAll(descriptors: number[]): Promise<void> {
  for (const outcome of await Promise.allSettled(descriptors.map((each) => syncDescriptor(each)))) {
    if (outcome.status === 'fulfilled') continue;
    // Some network and shared-folder file systems have nothing to sync, and say so with an error.
    if (!['EINVAL', 'ENOTSUP'].includes(errorCode(outcome.reason) ?? '')) throw outcome.reason;
  }
}
