import { Failure } from '../../../platform/errors.ts';

/** O_CLOEXEC, close_range's number and CLOSE_RANGE_CLOEXEC, the same on x64 and arm64. */
const closeOnExec = 0o2000000;
const closeRange = 436;
const markOnly = 4;

export type Pipe = [read: number, write: number];

let libc: Promise<Record<'pipe2' | 'syscall', (...args: unknown[]) => unknown>> | undefined;

function loadLibc(): NonNullable<typeof libc> {
  return (libc ??= import('koffi').then(({ default: koffi }) => {
    const own = koffi.load(null);
    return {
      pipe2: own.func('int pipe2(void *ends, int flags)'),
      syscall: own.func('long syscall(long number, long first, long last, long flags)'),
    };
  }));
}

export async function openPipe(): Promise<Pipe> {
  const ends = new Int32Array(2);
  if ((await loadLibc()).pipe2(ends, closeOnExec) === 0) return [...ends] as Pipe;
  throw new Failure('failed', 'Cannot start the command: too many files are open.');
}

/**
 * On Linux, Chromium opens its files and sockets so that any child would inherit them. This keeps
 * them from the next program that is started, on a kernel from 5.11 on.
 */
export async function markDescriptorsCloseOnExec(): Promise<void> {
  if (process.platform !== 'linux' || !process.versions['electron']) return;
  (await loadLibc()).syscall(closeRange, 3, 2 ** 31 - 1, markOnly);
}
