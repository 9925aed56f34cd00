import assert from 'node:assert/strict';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { overHosts, prepareDeckhand } from '../contenders/deckhand.ts';
import { makeFolder } from '../data/folders.ts';
import { race, timed, type Trial } from '../race.ts';
import type { Session } from '../session.ts';
import type { Bench, Row } from '../workload.ts';

const started = z.object({ job_id: z.string() });
const acquired = z.object({ token: z.string() });

/** How soon a waiting agent hears that a job has ended, or that a lock is free. */
export async function handOver(bench: Bench): Promise<Row[]> {
  const root = makeFolder(bench);
  await execa('mkfifo', [join(root, 'gate')]);
  const pairs = await overHosts(async (host) => {
    const deckhand = await prepareDeckhand(bench, host, root);
    return [await deckhand.connect(), await deckhand.connect()] as const;
  });
  const jobs = await race(await overHosts((host) => jobExit(pairs[host][0], root)), {
    warmUp: 2,
    rounds: 15,
  });
  const locks = await race(await overHosts((host) => lockPass(...pairs[host])), {
    warmUp: 10,
    rounds: 101,
  });
  return [
    {
      title: "A job's exit to `job_wait` returning",
      unit: 'ms',
      values: jobs.ms,
      target: { limit: 25 },
    },
    {
      title: "A lock's release to its waiter's reply",
      unit: 'ms',
      values: locks.ms,
      target: { limit: 10 },
    },
  ];
}

/** The job reads a FIFO, so it exits when this process closes that. */
function jobExit(session: Session, root: string): Trial {
  return async () => {
    const reply = await session.call('job_start', { command: 'read < gate; exit 7' });
    const gate = await open(join(root, 'gate'), 'w');
    const waiting = session.call('job_wait', started.parse(JSON.parse(reply)));
    await session.ping();
    return timed(
      () => gate.close().then(() => waiting),
      (status) => assert.match(status, /"exit_code":7,/),
    )();
  };
}

function lockPass(holder: Session, waiter: Session): Trial {
  const name = 'bench';
  const release = (session: Session, reply: string): Promise<string> =>
    session.call('lock_release', { name, ...acquired.parse(JSON.parse(reply)) });
  return async () => {
    const held = await holder.call('lock_acquire', { name });
    const waiting = waiter.call('lock_acquire', { name, wait_ms: 10_000 });
    await waiter.ping();
    return timed(
      async () => (await Promise.all([waiting, release(holder, held)]))[0],
      async (reply) => assert.match(await release(waiter, reply), /"released":true/),
    )();
  };
}
