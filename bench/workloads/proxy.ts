import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectTrial } from '../connect-trial.ts';
import { overHosts, prepareDeckhand, type Deckhand } from '../contenders/deckhand.ts';
import { hostFloors } from '../contenders/host-floor.ts';
import { connectHub } from '../contenders/mcp-hub.ts';
import { makeFolder, throwawayEnv } from '../data/folders.ts';
import { fixture } from '../fixture.ts';
import { race, timed, type Trial } from '../race.ts';
import { connect, type Launch, type Session } from '../session.ts';
import { HOSTS, type Bench, type Host, type Row } from '../workload.ts';

const START_DELAYS_MS = [200, 400, 600, 800, 1000];

export async function proxy(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const measure of [proxiedCall, fiveServers, noManifest]) {
    // A desktop has room for one tray icon at a time.
    await using cleanUp = new AsyncDisposableStack();
    rows.push(...(await measure({ ...bench, cleanUp })));
  }
  return rows;
}

async function proxiedCall(bench: Bench): Promise<Row[]> {
  const bare = fixture('bare-server.cjs');
  const [file, text] = [join(makeFolder(bench), 'small.txt'), 'x'.repeat(1024)];
  writeFileSync(file, text);
  const read = (session: Session, tool: string): Trial =>
    timed(
      () => session.call(tool, { paths: [file] }),
      (reply) => assert.equal(reply, text),
    );
  const env = throwawayEnv(bench);
  const sdkProxy = { ...fixture('sdk-proxy.js', bare.command, ...bare.args), env };
  const trials = {
    direct: read(await connect(bench, { ...bare, env }), 'read'),
    sdk: read(await connect(bench, sdkProxy), 'read'),
    hub: read(await connectHub(bench, { bare }), 'bare__read'),
    ...(await hostFloors(bench, 'proxy'))((floor) => read(floor, 'read')),
    ...(await overHosts(async (host) => {
      const deckhand = await withServers(bench, host, { bare });
      return read(await deckhand.connect(), 'mcp__bare__read');
    })),
  };
  const { ms } = await race(trials, { warmUp: 500, rounds: 2000 });
  const added = (name: keyof typeof ms): number => ms[name] - ms.direct;
  const hosts = await overHosts(added);
  return [
    {
      title: 'Time added to a proxied call (under Floor: mcp-hub behind a stdio shim)',
      unit: 'ms',
      values: { floor: added('hub'), ...hosts },
      target: { limit: 0.5, of: 'floor' },
    },
    {
      title: 'The same (under Floor: a minimal SDK proxy)',
      unit: 'ms',
      values: { floor: added('sdk'), ...hosts },
      target: { limit: 1, of: 'floor' },
    },
    {
      title: 'The same (floor: a bare pipe in the host, behind a bare bridge)',
      unit: 'ms',
      values: { floor: added('floor'), desktopFloor: added('desktopFloor'), ...hosts },
    },
  ];
}

async function fiveServers(bench: Bench): Promise<Row[]> {
  const slow = (ms: number): Launch => fixture('slow-server.cjs', String(ms));
  const slowest = Math.max(...START_DELAYS_MS);
  const servers = Object.fromEntries(START_DELAYS_MS.map((ms) => [`after${ms}`, slow(ms)]));
  const trials = {
    floor: connectTrial(bench, { ...slow(slowest), env: throwawayEnv(bench) }, 'read'),
    ...(await overHosts(async (host) => {
      const deckhand = await withServers(bench, host, servers);
      await (await deckhand.connect()).close();
      return connectTrial(bench, deckhand.bridge(), `mcp__after${slowest}__read`);
    })),
  };
  const { ms } = await race(trials, { warmUp: 1, rounds: 5 });
  const title = 'Spawn to `tools/list` with five servers (floor: the slowest alone)';
  return [{ title, unit: 'ms', values: ms, target: { limit: 1.2, of: 'floor' } }];
}

async function noManifest(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const host of HOSTS) {
    const deckhand = await prepareDeckhand(bench, host, makeFolder(bench));
    await deckhand.connect();
    const bridge = deckhand.bridge();
    const without = { ...bridge, args: [...(bridge.args ?? []), '--only', 'ops,shell'] };
    const trials = {
      floor: connectTrial(bench, without, 'ops_batch'),
      [host]: connectTrial(bench, bridge, 'ops_batch'),
    };
    const { ms } = await race(trials, { warmUp: 3, rounds: 31 });
    const title = `Spawn to \`tools/list\`, no manifest, ${host} (floor: \`--only ops,shell\`)`;
    rows.push({ title, unit: 'ms', values: ms, target: { limit: 1.05, of: 'floor', only: host } });
  }
  return rows;
}

async function withServers(
  bench: Bench,
  host: Host,
  mcpServers: Record<string, Launch>,
): Promise<Deckhand> {
  const root = makeFolder(bench);
  mkdirSync(join(root, '.agents'));
  writeFileSync(join(root, '.agents', 'mcp.json'), JSON.stringify({ mcpServers }));
  const deckhand = await prepareDeckhand(bench, host, root);
  await deckhand.cli(['trust', root, '--yes']);
  return deckhand;
}
