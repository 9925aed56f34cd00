import { setImmediate as nextTurn } from 'node:timers/promises';

/** Waits for `event`, for at most `timeoutMs`. Gives undefined at the limit, and throws on abort. */
export function waitAtMost<Value>(
  event: Promise<Value>,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<Value | undefined> {
  signal?.throwIfAborted();
  const { promise: limit, resolve, reject } = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => resolve(undefined), timeoutMs);
  const abort = (): void => reject(signal?.reason);
  signal?.addEventListener('abort', abort);
  return Promise.race([event, limit]).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  });
}

const sliceMs = 6;

/**
 * Small files are handled synchronously, which is several times faster than the thread pool. A loop
 * of such work yields every few milliseconds, so that other clients are served.
 */
export class TimeSlice {
  #sliceEnd = performance.now() + sliceMs;

  get isDue(): boolean {
    return performance.now() >= this.#sliceEnd;
  }

  async yieldIfDue(): Promise<void> {
    if (!this.isDue) return;
    await nextTurn();
    this.#sliceEnd = performance.now() + sliceMs;
  }
}
