import assert from 'node:assert/strict';
import type { Session } from './session.ts';

const PING_EVERY_MS = 5;

/** Runs `work` while `pinger` pings, and gives how long it and each ping took. */
export async function pingDuring<Result>(
  pinger: Session,
  work: () => Promise<Result>,
): Promise<{ result: Result; ms: number; delays: number[] }> {
  const pings: Array<Promise<number>> = [];
  function ping(): void {
    const sent = performance.now();
    pings.push(
      pinger.ping().then(
        () => performance.now() - sent,
        () => Infinity,
      ),
    );
  }
  // Sent by the clock: waiting for each answer would count a long stall as one slow ping.
  const timer = setInterval(ping, PING_EVERY_MS);
  const start = performance.now();
  const result = await work().finally(() => clearInterval(timer));
  const ms = performance.now() - start;
  ping();
  const delays = await Promise.all(pings);
  assert.ok(delays.every(Number.isFinite), 'A ping failed.');
  return { result, ms, delays };
}
