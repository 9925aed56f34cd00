import { setTimeout } from 'node:timers/promises';

const LIMIT_MS = 30_000;
const INTERVAL_MS = 20;

/** Polls until `probe` gives a value, for conditions that raise no event. */
export async function waitFor<Value>(
  what: string,
  probe: () => Promise<Value | undefined | false> | Value | undefined | false,
  limitMs = LIMIT_MS,
): Promise<Value> {
  const deadline = Date.now() + limitMs;
  for (;;) {
    const value = await probe();
    if (value !== undefined && value !== false) return value;
    if (Date.now() > deadline) throw new Error(`Waited ${LIMIT_MS} ms for ${what}.`);
    await setTimeout(INTERVAL_MS);
  }
}
