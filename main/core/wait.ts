/** Waits for `event`, for at most `limitMs`. Gives undefined at the limit, and throws on abort. */
export function waitAtMost<Value>(
  event: Promise<Value>,
  limitMs: number,
  signal?: AbortSignal,
): Promise<Value | undefined> {
  signal?.throwIfAborted();
  const { promise: limit, resolve, reject } = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => resolve(undefined), limitMs);
  const abort = (): void => reject(signal?.reason);
  signal?.addEventListener('abort', abort);
  return Promise.race([event, limit]).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  });
}
