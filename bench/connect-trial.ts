import assert from 'node:assert/strict';
import type { Trial } from './race.ts';
import { connect, type Launch } from './session.ts';
import type { Bench } from './workload.ts';

/** Times a client from spawning a server to having its tools, among which must be `tool`. */
export function connectTrial(bench: Bench, launch: Launch, tool: string): Trial {
  return async () => {
    const start = performance.now();
    const session = await connect(bench, launch);
    const ms = performance.now() - start;
    assert.ok(
      session.tools.some(({ name }) => name === tool),
      `${tool} is not listed.`,
    );
    await session.close();
    return { ms, reply: '' };
  };
}
