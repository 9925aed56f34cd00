import { expect } from 'vitest';
import { waitAtMost } from '../../../main/platform/async.ts';
import { directConnection } from './direct-connection.ts';
import { inMebibytes } from './run.ts';

/** Far over any honest answer, even on a loaded machine: this catches hangs, not slowness. */
const hangMs = 30_000;
const maxResidentMebibytes = 1024;

/** What an uncaught slip in the code reads like. A person could do nothing with it. */
export const slip =
  /is not (a function|iterable|defined)|Cannot (read|convert|destructure)|call stack|Invalid (string|array) length|SQLITE_|ERR_[A-Z]|\bE[A-Z]{4,}:/;

export async function answered(reply, about) {
  const answer = await waitAtMost(reply, hangMs);
  expect(answer, `No answer to ${about.slice(0, 500)}`).toBeDefined();
  return answer;
}

/** Pings as another client would. The returned function checks on the host, and gives its figures. */
export async function watchHost(world, host) {
  const line = await directConnection(world);
  let slowestMs = 0;
  const watching = (async () => {
    while (!line.input.destroyed) {
      const startedAt = performance.now();
      await line.ping();
      slowestMs = Math.max(slowestMs, performance.now() - startedAt);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  })();
  return async () => {
    await line.ping();
    line.input.destroy();
    await watching;
    const peak = inMebibytes((await host.memory()).peak);
    expect(peak).toBeLessThan(maxResidentMebibytes);
    return {
      'peak resident memory, MiB': peak,
      "another client's slowest ping, ms": Math.round(slowestMs),
    };
  };
}
