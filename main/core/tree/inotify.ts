import { close } from 'node:fs';
import { libc } from '../../platform/libc.ts';

// Node's `fs.watch` drops events in silence when the kernel's queue overflows, and cannot be asked
// for the events so far. Reading the queue ourselves gives both.

const init = libc('int inotify_init1(int flags)');
const addWatch = libc('int inotify_add_watch(int fd, str path, uint32_t mask)');
const removeWatch = libc('int inotify_rm_watch(int fd, int watch)');
const fcntl = libc('int fcntl(int fd, int command, int value)');
const readQueue = libc('intptr_t read(int fd, void *buffer, size_t size)');

/** From inotify(7). */
export const eventBits = {
  written: 0x2 | 0x8,
  attributes: 0x4,
  movedOrDeleted: 0x40 | 0x80 | 0x200,
  created: 0x100,
  selfDeleted: 0x400,
  selfMoved: 0x800,
  overflow: 0x4000,
  isFolder: 0x4000_0000,
};

const nonBlockingCloseOnExec = 0o4000 | 0o2000000;
/** IN_ONLYDIR, IN_DONT_FOLLOW and IN_EXCL_UNLINK. */
const watchFlags = 0x700_0000;
const headerBytes = 16;
const buffer = Buffer.allocUnsafe(64 * 1024);

/** From fcntl(2). */
const [setFlags, setOwner, nonBlocking, sendsSignal] = [4, 8, 0o4000, 0o20000];
const waiting = new Map<number, () => void>();
let hasSignalHandler = false;

export class Inotify {
  readonly #descriptor: number;

  private constructor(descriptor: number) {
    this.#descriptor = descriptor;
  }

  /** Undefined on other systems, and when the user has too many already. */
  static open(): Inotify | undefined {
    const descriptor = process.platform === 'linux' ? init(nonBlockingCloseOnExec) : -1;
    return descriptor < 0 ? undefined : new Inotify(descriptor);
  }

  /** The watch's number, which is the same for the same folder. Undefined if none is left. */
  watch(folder: string, bits: number): number | undefined {
    const watch = addWatch(this.#descriptor, folder, bits | watchFlags);
    return watch < 0 ? undefined : watch;
  }

  unwatch(watch: number): void {
    removeWatch(this.#descriptor, watch);
  }

  /** Hands over every event that has happened so far. */
  drain(onEvent: (watch: number, bits: number, name: string) => void): void {
    for (let size; (size = readQueue(this.#descriptor, buffer, buffer.length)) > 0;) {
      for (let at = 0; at < size;) {
        const [start, length] = [at + headerBytes, buffer.readUInt32LE(at + 12)];
        const name = length === 0 ? '' : buffer.toString('utf8', start, buffer.indexOf(0, start));
        onEvent(buffer.readInt32LE(at), buffer.readUInt32LE(at + 4), name);
        at = start + length;
      }
    }
  }

  /** Calls back once, at the next event in this or another queue. Node cannot poll such a descriptor. */
  notifyOnce(callback: () => void): void {
    // It stays for good, because a signal with no handler would end the process.
    if (!hasSignalHandler) process.on('SIGIO', notifyAll);
    hasSignalHandler = true;
    waiting.set(this.#descriptor, callback);
    fcntl(this.#descriptor, setOwner, process.pid);
    fcntl(this.#descriptor, setFlags, nonBlocking | sendsSignal);
  }

  /** In the thread pool, because the kernel takes tens of milliseconds over it. */
  close(): void {
    waiting.delete(this.#descriptor);
    close(this.#descriptor);
  }
}

function notifyAll(): void {
  const callbacks = [...waiting.values()];
  for (const descriptor of waiting.keys()) fcntl(descriptor, setFlags, nonBlocking);
  waiting.clear();
  for (const callback of callbacks) callback();
}
