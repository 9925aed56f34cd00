import { setImmediate as nextTurn } from 'node:timers/promises';

/** Waits for `event`, for at most `timeoutMs`. Gives undefined at the limit, and throws on abort. */
export function waitAtMost<Value>(
  event: Promise<Value>,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<Value | undefined> {
  // The event may yet fail, with nobody left to hear of it.
  if (signal?.aborted) event.catch(() => undefined);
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

/** Runs pieces of work one at a time, in the order in which they were given. */
export class Mutex {
  #last: Promise<unknown> = Promise.resolve();
  #waiting = 0;

  get isIdle(): boolean {
    return this.#waiting === 0;
  }

  run<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#waiting += 1;
    const result = this.#last.then(work).finally(() => (this.#waiting -= 1));
    this.#last = result.catch(() => undefined);
    return result;
  }
}

const progressTexts = new WeakMap<AbortSignal, () => string>();

/** Sets what the progress notifications of the call with this signal say. */
export function setProgress(signal: AbortSignal, describe: (() => string) | undefined): void {
  if (describe) progressTexts.set(signal, describe);
  else progressTexts.delete(signal);
}

export function progressOf(signal: AbortSignal): string | undefined {
  return progressTexts.get(signal)?.();
}

/** Waits for `event`, and throws on abort. */
export function untilAborted<Value>(event: Promise<Value>, signal?: AbortSignal): Promise<Value> {
  const longestTimerMs = 2 ** 31 - 1;
  return waitAtMost(event, longestTimerMs, signal) as Promise<Value>;
}
