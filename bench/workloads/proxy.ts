import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectTrial } from '../connect-trial.ts';
import { overHosts, prepareDeckhand, type Deckhand } from '../contenders/deckhand.ts';
import { connectHub } from '../contenders/mcp-hub.ts';
import { makeFolder, throwawayEnv } from '../data/folders.ts';
import { fixture } from '../fixture.ts';
import { race, timed, type Trial } from '../race.ts';
import { connect, type Launch, type Session } from '../session.ts';
import { HOSTS, type Bench, type Host, type Row } from '../workload.ts';

export async function proxy(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const measure of [proxiedCall, tenServers]) {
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
  const trials = {
    direct: read(await connect(bench, { ...bare, env }), 'read'),
    hub: read(await connectHub(bench, { bare }), 'bare__read'),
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
      title: 'Time added to a proxied call (the floor is mcp-hub behind a stdio shim)',
      unit: 'ms',
      values: { floor: added('hub'), ...hosts },
      target: { limit: 0.5, of: 'floor' },
    },
  ];
}

async function tenServers(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  const servers = Object.fromEntries(
    Array.from({ length: 10 }, (_, index) => [`s${index}`, fixture('bare-server.cjs')]),
  );
  for (const host of HOSTS) {
    await using cleanUp = new AsyncDisposableStack();
    const deckhand = await withServers({ ...bench, cleanUp }, host, servers);
    await (await deckhand.connect()).close();
    const bridge = deckhand.bridge();
    const trials = {
      floor: connectTrial(bench, { ...bridge, cwd: makeFolder(bench) }, 'ops_batch'),
      [host]: connectTrial(bench, bridge, 'mcp__s9__read'),
    };
    const { ms } = await race(trials, { warmUp: 3, rounds: 31 });
    await deckhand.connect();
    assert.match(await deckhand.cli(['servers', 'list']), /(Starts when used[^]*){10}/);
    const title = `Spawn to \`tools/list\` with ten servers that were used before, ${host} (floor: with none)`;
    rows.push({ title, unit: 'ms', values: ms, target: { limit: 1.5, of: 'floor', only: host } });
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
