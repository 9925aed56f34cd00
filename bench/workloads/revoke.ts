import assert from 'node:assert/strict';
import { quantile } from 'simple-statistics';
import { waitFor } from '../../scripts/desktop/wait-for.ts';
import { overHosts, prepareDeckhand } from '../contenders/deckhand.ts';
import { makeFolder } from '../data/folders.ts';
import { pingDuring } from '../ping-during.ts';
import { hasEnded } from '../processes.ts';
import type { Bench, Row } from '../workload.ts';

const JOBS = 200;

export async function revoke(bench: Bench): Promise<Row[]> {
  const results = await overHosts(async (host) => {
    await using cleanUp = new AsyncDisposableStack();
    const root = makeFolder(bench);
    const deckhand = await prepareDeckhand({ ...bench, cleanUp }, host, root);
    const session = await deckhand.connect();
    for (let count = 0; count < JOBS; count += 1)
      await session.call('job_start', { command: 'sleep 600' });
    const pids = (await deckhand.control('listJobs', {})).map(({ pid }) => pid);
    assert.equal(pids.filter((pid) => !hasEnded(pid)).length, JOBS);
    return await pingDuring(await deckhand.connect(), async () => {
      await deckhand.cli(['roots', 'remove', root]);
      await waitFor('the jobs to end', () => pids.every(hasEnded), 120_000);
    });
  });
  return [
    {
      title: `Revoke a root with ${JOBS} jobs`,
      unit: 'ms',
      values: await overHosts((host) => results[host].ms),
      target: { limit: 3000 },
    },
    {
      title: '`ping` p99 meanwhile',
      unit: 'ms',
      values: await overHosts((host) => quantile(results[host].delays, 0.99)),
      target: { limit: 100 },
    },
  ];
}
