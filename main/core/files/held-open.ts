import { closeSync, constants, existsSync, openSync, readlinkSync, realpathSync } from 'node:fs';
import { Failure } from '../failure.ts';

/** Linux names every open file here, which stands in for the `openat` that Node lacks. */
export const descriptorFolder =
  process.platform === 'linux' && existsSync('/proc/self/fd') ? '/proc/self/fd' : undefined;

// O_NONBLOCK keeps a FIFO from hanging the open. Windows has neither flag, and needs neither.
const readFlags = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

/** Opens a real path, and makes sure that no symlink has come into it since it was checked. */
export function openReal(place: string): number {
  const descriptor = openSync(place, readFlags);
  try {
    const opened = descriptorFolder
      ? readlinkSync(`${descriptorFolder}/${descriptor}`)
      : realpathSync.native(place);
    if (opened !== place && opened !== `${place} (deleted)`) throw movedMeanwhile(place);
    return descriptor;
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}

export function movedMeanwhile(place: string): Failure {
  return new Failure('changed_meanwhile', `Another program changed ${place} during the call.`);
}
