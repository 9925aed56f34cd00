import { Failure } from './errors.ts';
import { libc } from './libc.ts';

/** O_CLOEXEC, close_range's number and CLOSE_RANGE_CLOEXEC, the same on x64 and arm64. */
const closeOnExec = 0o2000000;
const closeRange = 436;
const markOnly = 4;

export type Pipe = [read: number, write: number];

const pipe2 = libc('int pipe2(void *ends, int flags)');
const syscall = libc('long syscall(long number, long first, long last, long flags)');

export function openPipe(): Pipe {
  const ends = new Int32Array(2);
  if (pipe2(ends, closeOnExec) === 0) return [...ends] as Pipe;
  throw new Failure('failed', 'Cannot start the command: too many files are open.');
}

/**
 * On Linux, Chromium opens its files and sockets so that any child would inherit them. This keeps
 * them from the next program that is started, on a kernel from 5.11 on.
 */
export function markDescriptorsCloseOnExec(): void {
  if (process.platform !== 'linux' || !process.versions['electron']) return;
  syscall(closeRange, 3, 2 ** 31 - 1, markOnly);
}
