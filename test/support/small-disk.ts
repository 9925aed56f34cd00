import { mkdirSync } from 'node:fs';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';

/** Mounting takes root. */
export const canMount = process.platform === 'linux' && process.getuid() === 0;

/** Mounts a tmpfs of this size on `folder`, until the test ends. Call it after `createWorld`. */
export function mountSmallDisk(folder, size) {
  mkdirSync(folder, { recursive: true });
  execaSync('mount', ['-t', 'tmpfs', '-o', `size=${size},mode=700`, 'tmpfs', folder]);
  onTestFinished(() => void execaSync('umount', ['--lazy', folder]));
}
