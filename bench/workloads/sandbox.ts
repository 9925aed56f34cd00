import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { overHosts, prepareDeckhand } from '../contenders/deckhand.ts';
import { makeFolder } from '../data/folders.ts';
import { largeTree } from '../data/tree.ts';
import { race, timed } from '../race.ts';
import type { Session } from '../session.ts';
import type { Bench, Host, Row } from '../workload.ts';

const COMMAND = 'read line < .env; [ "$line" = A=1 ] && echo open || echo closed';
const DOWNLOAD_MIB = 1024;

export async function sandbox(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const files of [10, 300_000]) {
    const root = files === 10 ? makeFolder(bench) : largeTree(bench, files).root;
    writeFileSync(join(root, '.env'), 'A=1');
    const values = await overHosts((host) => addedMs(bench, host, root));
    rmSync(join(root, '.env'));
    const title = `What the sandbox adds to a command, in ${files === 10 ? 'a small project' : '300,000 files'}`;
    rows.push({ title, unit: 'ms', values, target: { limit: 25 } });
  }
  return [...rows, await download(bench)];
}

async function addedMs(bench: Bench, host: Host, root: string): Promise<number> {
  await using cleanUp = new AsyncDisposableStack();
  const trialAt = async (level: string, answer: RegExp) => {
    const session = await connectAt({ ...bench, cleanUp }, host, root, level);
    return timed(
      () => session.call('shell_run', { command: COMMAND }),
      (reply) => assert.match(reply, answer),
    );
  };
  const { ms } = await race(
    { full: await trialAt('full', /"open/), confined: await trialAt('sandboxed', /"closed/) },
    { warmUp: 50, rounds: 101 },
  );
  return ms.confined - ms.full;
}

async function download(bench: Bench): Promise<Row> {
  const mebibyte = Buffer.alloc(2 ** 20, 'x');
  const server = createServer((_, response) => {
    for (let sent = 0; sent < DOWNLOAD_MIB; sent += 1) response.write(mebibyte);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  bench.cleanUp.defer(() => void server.close());
  const address = `localhost:${(server.address() as AddressInfo).port}`;
  // A tunnel, as for HTTPS. At `full` there is no proxy, and the flags do nothing.
  const command = `curl -s --noproxy '' --proxytunnel ${address} | wc -c`;
  const trialAt = async (host: Host, level: string) => {
    const session = await connectAt(bench, host, makeFolder(bench), level, address);
    return timed(
      () => session.call('shell_run', { command }),
      (reply) => assert.match(reply, new RegExp(String(DOWNLOAD_MIB * 2 ** 20))),
    );
  };
  const { ms } = await race(
    {
      floor: await trialAt('headless', 'full'),
      ...(await overHosts((host) => trialAt(host, 'sandboxed'))),
    },
    { warmUp: 1, rounds: 5 },
  );
  const title = "Download 1 GiB from loopback through the sandbox's proxy (the floor is direct)";
  return { title, unit: 'ms', values: ms, target: { limit: 1.2, of: 'floor' } };
}

async function connectAt(
  bench: Bench,
  host: Host,
  root: string,
  level: string,
  allowed?: string,
): Promise<Session> {
  const deckhand = await prepareDeckhand(bench, host, root);
  await deckhand.cli(['roots', 'add', root, '--access', level]);
  if (allowed) await deckhand.cli(['network', 'allow', allowed]);
  return deckhand.connect();
}
