import { closeSync, constants, existsSync, openSync, readlinkSync, realpathSync } from 'node:fs';
import { Failure } from '../../platform/errors.ts';

/** Linux lists open descriptors here. Paths through it replace `openat`, which Node lacks. */
export const descriptorFolder =
  process.platform === 'linux' && existsSync('/proc/self/fd') ? '/proc/self/fd' : undefined;

// O_NONBLOCK keeps a FIFO from hanging the open. Windows has neither flag, and needs neither.
const readFlags = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

/** Opens a real path, and makes sure that no symlink has come into it since it was checked. */
export function openNoFollow(filePath: string): number {
  const descriptor = openSync(filePath, readFlags);
  try {
    const opened = descriptorFolder
      ? readlinkSync(`${descriptorFolder}/${descriptor}`)
      : realpathSync.native(filePath);
    if (opened !== filePath && opened !== `${filePath} (deleted)`) throw concurrentChange(filePath);
    return descriptor;
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}

export function concurrentChange(filePath: string): Failure {
  return new Failure('changed_meanwhile', `Another program changed ${filePath} during the call.`);
}
