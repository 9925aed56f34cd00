import { expect, test } from 'vitest';
import { readText, snapshot } from '../support/files.ts';
import { replace } from '../support/steps.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { leaveHalfABatch } from './rig/half-batch.ts';
import { startHost } from './rig/probed-host.ts';

test('a host killed mid-batch leaves every file old, and the same bridge resends it', async () => {
  const world = createWorld();
  const { project } = world;
  writeFiles(project, { a: 'old', b: 'old' });
  await world.approve(project);
  const before = snapshot(project);
  await startHost(world, { env: { KILL_AT_RENAME: '2' } });
  const agent = await world.connect();
  const send = () =>
    agent.change([replace('a', 'old', 'new'), replace('b', 'old', 'new')], {
      idempotency_key: 'crash',
    });
  expect(await send()).toMatchObject({
    isError: true,
    code: 'outcome_unknown',
    error: expect.stringContaining('safe to resend'),
  });

  await agent.client.ping();
  expect(snapshot(project)).toEqual(before);
  expect(await send()).toMatchObject({ status: 'completed', deduplicated: false });
  expect([readText(project, 'a'), readText(project, 'b')]).toEqual(['new', 'new']);
});

test('recovery leaves a file that someone else changed, and never retries it', async () => {
  const world = createWorld();
  const { project } = world;
  await world.approve(project);
  const { before, request } = await leaveHalfABatch(world);
  writeFiles(project, { f100: 'by hand' });

  const receipt = await (await world.connect()).call('ops_batch', request);
  expect(receipt).toMatchObject({
    status: 'interrupted',
    unknown: 1,
    isError: true,
    deduplicated: true,
  });
  expect(receipt.preview[0]).toMatchObject({ path: 'f100', state: 'unknown' });
  expect(readText(project, 'f100')).toBe('by hand');
  expect(snapshot(project)).toEqual({ ...before, f100: expect.any(String) });
});
