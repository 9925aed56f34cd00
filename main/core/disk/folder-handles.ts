import { closeSync, fchmodSync, fsync, realpathSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { errorCode } from '../../platform/errors.ts';
import { concurrentChange, descriptorFolder, openNoFollow } from './open-no-follow.ts';

const syncDescriptor = promisify(fsync);

/**
 * Holds open the folders that a change writes in. On Linux, writes go through the held folder, so
 * swapping it for a symlink cannot redirect them. Elsewhere its path is checked before each use.
 */
export class FolderHandles {
  readonly #descriptors = new Map<string, number>();

  /** The name by which to create, rename or remove `filePath`. */
  at(filePath: string): string {
    const folder = path.dirname(filePath);
    const descriptor = process.platform === 'win32' ? undefined : this.#hold(folder);
    if (descriptorFolder) return `${descriptorFolder}/${descriptor}/${path.basename(filePath)}`;
    if (realpathSync.native(folder) !== folder) throw concurrentChange(folder);
    return filePath;
  }

  /** By descriptor, because `chmod` follows a symlink. Windows has no modes for folders. */
  setMode(folder: string, mode: number): void {
    if (process.platform !== 'win32') fchmodSync(this.#hold(folder), mode);
  }

  /** For a folder that was removed, whose name may be used again. */
  forget(folder: string): void {
    const descriptor = this.#descriptors.get(folder);
    if (descriptor !== undefined) closeSync(descriptor);
    this.#descriptors.delete(folder);
  }

  /** A rename is only on the disk once its folder is. */
  async sync(): Promise<void> {
    await syncAll([...this.#descriptors.values()]);
  }

  close(): void {
    for (const folder of this.#descriptors.keys()) this.forget(folder);
  }

  #hold(folder: string): number {
    let descriptor = this.#descriptors.get(folder);
    if (descriptor === undefined)
      this.#descriptors.set(folder, (descriptor = openNoFollow(folder)));
    return descriptor;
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
