import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readText } from '../support/files.ts';
import { replace, undo } from '../support/steps.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { startHost } from './rig/probed-host.ts';
import { dice, range, report, sized } from './rig/run.ts';

const dayMs = 86_400_000;
const isSane = (ms) => ms >= 0 && ms < dayMs;

/** A sweep that keeps everything leaves no trace, so this gives it one record that has expired. */
async function awaitSweep(host, agent) {
  const idempotency_key = crypto.randomUUID();
  const { details_ref } = await agent.read([{ op: 'exists', path: 'a' }], { idempotency_key });
  await host.runSql(`UPDATE entries SET created_at = 0 WHERE ref = '${details_ref}'`);
  await agent.read([{ op: 'exists', path: 'a' }]);
  await expect
    .poll(async () => (await agent.call('ops_result', { details_ref })).code)
    .toBe('not_found');
}

test('a clock that jumps costs no key, row or undo data', async () => {
  const world = createWorld();
  writeFiles(world.project, { a: 'x' });
  await world.approve(world.project, 'full');
  const host = await startHost(world);
  const agent = await world.connect();
  const { pick } = dice('clock');
  const jumps = [
    0,
    -3650,
    3650,
    ...range(sized(1, 17)).map(() => pick([-400, -8, -2, 0, 2, 8, 400])),
  ];
  const append = (index) =>
    agent.change([replace('a', 'x', '+x')], { idempotency_key: `k${index}` });

  const receipts = [];
  for (const [index, days] of jumps.entries()) {
    await host.setClock(days * dayMs);
    receipts.push(await append(index));
    await awaitSweep(host, agent);
    for (const [earlier, { details_ref }] of receipts.entries()) {
      expect(await append(earlier)).toMatchObject({
        status: 'completed',
        deduplicated: true,
        details_ref,
      });
    }
  }
  for (const receipt of receipts.toReversed()) {
    expect(receipt.elapsed_ms).toSatisfy(isSane);
    expect((await agent.change([undo(receipt)])).status).toBe('completed');
  }
  expect(readText(world.project, 'a')).toBe('x');
  const command = agent.call('shell_run', {
    command: 'touch begun; until [ -e go ]; do sleep 0.02; done',
  });
  await expect.poll(() => readdirSync(world.project)).toContain('begun');
  await host.setClock(-5000 * dayMs);
  writeFiles(world.project, { go: '' });
  expect(await command).toMatchObject({ exit_code: 0, duration_ms: expect.toSatisfy(isSane) });
  report('Clock', { jumps: jumps.length });
});
