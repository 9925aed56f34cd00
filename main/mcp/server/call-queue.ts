import type { Socket } from 'node:net';
import { mebibyte } from '../../platform/units.ts';

const maxFreshCalls = 8;
const freshMs = 100;
const maxRunningCalls = 256;
const maxHeldBytes = 64 * mebibyte;
const overheadBytes = 4096;

/**
 * Starts one connection's calls in order, a few at a time, and none while its replies are unread,
 * which bounds the host's memory. A long call, such as a wait for a job, soon stops counting.
 */
export class CallQueue {
  readonly #socket: Socket;
  readonly #waiting: (() => void)[] = [];
  readonly #fresh = new Set<object>();
  #running = 0;
  #heldBytes = 0;
  #ageing: NodeJS.Timeout | undefined;

  constructor(socket: Socket) {
    this.#socket = socket;
    socket.on('drain', () => this.#advance());
    socket.once('close', () => (this.#waiting.length = 0));
  }

  /** False, and nothing is run, if the connection has too much open already. */
  submit(requestBytes: number, call: () => Promise<void>): boolean {
    const bytes = requestBytes + overheadBytes;
    if (this.#heldBytes + bytes > maxHeldBytes) return false;
    this.#heldBytes += bytes;
    this.#waiting.push(() => {
      this.#running += 1;
      this.#fresh.add(call);
      void call()
        .catch((error: unknown) => {
          console.error('Dropped a connection:', error);
          this.#socket.destroy();
        })
        .finally(() => {
          this.#running -= 1;
          this.#heldBytes -= bytes;
          this.#fresh.delete(call);
          this.#advance();
        });
    });
    this.#advance();
    return true;
  }

  #advance(): void {
    while (this.#waiting.length > 0) {
      if (this.#socket.writableNeedDrain || this.#running >= maxRunningCalls) return;
      if (this.#fresh.size >= maxFreshCalls) return this.#ageSoon();
      this.#waiting.shift()?.();
    }
  }

  #ageSoon(): void {
    if (this.#ageing) return;
    const marked = [...this.#fresh];
    this.#ageing = setTimeout(() => {
      this.#ageing = undefined;
      for (const call of marked) this.#fresh.delete(call);
      this.#advance();
    }, freshMs);
  }
}
