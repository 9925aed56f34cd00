import { expect, test } from 'vitest';
import { fixture, mounted } from '../../support/mounts.ts';

// In a file of its own, so that other files run while it waits.
test('a call that reports progress for 90 s completes', { timeout: 240_000 }, async () => {
  const { agent } = await mounted(() => ({ s: fixture({ tools: ['slow'] }) }));
  const reports = [];
  const options = { onprogress: (report) => reports.push(report), resetTimeoutOnProgress: true };
  expect(await agent.call('mcp__s__slow', { seconds: 90 }, options)).toEqual({
    done: true,
    isError: false,
  });
  expect(reports).toEqual(
    Array.from({ length: 90 }, (_, index) => ({ progress: index + 1, total: 90 })),
  );
});
