import { once } from 'node:events';
import { cpSync, existsSync, globSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { repository } from '../../scripts/locations.ts';
import { readText } from '../support/files.ts';
import { initialize, rawBridge } from '../support/raw-bridge.ts';
import { read, write } from '../support/steps.ts';
import { approvedProject, createWorld } from '../support/world.ts';

test('eight clients that start at once share one host', async () => {
  const world = createWorld();
  await world.approve(world.project);
  const agents = await Promise.all(Array.from({ length: 8 }, () => world.connect()));
  const receipts = await Promise.all(
    agents.map((agent) => agent.change([write('a', '')], { idempotency_key: 'k' })),
  );
  expect(receipts.filter((receipt) => !receipt.deduplicated)).toHaveLength(1);
  expect((await world.status()).connections).toHaveLength(8);
  await expect
    .poll(() => readText(world.state, 'host.log').match(/running headless/g))
    .toHaveLength(1);
});

test('the bridge exits when stdin closes, after the answers that it owes', async () => {
  const world = createWorld();
  const other = await world.connect();
  const bridge = rawBridge(world);
  await bridge.handshake();
  bridge.send({ jsonrpc: '2.0', id: 1, method: 'ping' });
  bridge.child.stdin.end();
  expect(await bridge.next()).toEqual({ jsonrpc: '2.0', id: 1, result: {} });
  expect((await bridge.child).exitCode).toBe(0);
  await expect.poll(async () => (await world.status()).connections).toHaveLength(1);
  await other.client.ping();
});

test('a probe is answered without a host, and the connection stays open', async () => {
  const world = createWorld();
  const bridge = rawBridge(world);
  expect((await bridge.ask({ jsonrpc: '2.0', id: 0, method: 'server/discover' })).error.code).toBe(
    -32601,
  );
  expect(existsSync(world.state)).toBe(false);
  expect((await bridge.ask(initialize)).result.instructions).toContain(world.project);
});

test('malformed messages get an error, with their id where it can be found', async () => {
  const bridge = rawBridge(createWorld());
  expect((await bridge.ask({ ...initialize, params: {} })).error.code).toBe(-32602);
  await bridge.handshake();
  const cases = [
    ['{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{', 5, -32700],
    ['{"method":"ping","params":{oops},"jsonrpc":"2.0","id":"last"}', 'last', -32700],
    ['\u0000\u0001', null, -32700],
    ['[]', null, -32600],
    ['{"id":6,"method":"ping"}', 6, -32600],
    ['{"jsonrpc":"2.0","id":7,"method":"tools/list","extra":1}', 7, -32600],
    ['{"jsonrpc":"2.0","id":8,"method":"tools/call","params":{"_meta":3}}', 8, -32602],
    ['{"jsonrpc":"2.0","id":9,"method":"no/such"}', 9, -32601],
  ];
  for (const [line, id, code] of cases)
    expect(await bridge.ask(line), line).toMatchObject({ id, error: { code } });
  expect((await bridge.ask('\uFEFF{"jsonrpc":"2.0","id":10,"method":"ping"}\r')).result).toEqual(
    {},
  );
});

test('a connection keeps its id across a restart, but does not undo a stop', async () => {
  const { world, agent } = await approvedProject({ a: 'A' });
  await agent.read([read('a')]);
  const { connections } = await world.status();
  await world.killHost();
  await expect.poll(async () => (await world.status()).connections).toEqual(connections);

  await world.cli('stop');
  expect(await agent.read([read('a')])).toMatchObject({
    code: 'stopped',
    error: expect.stringContaining('Deckhand is stopped'),
  });
  expect(await world.status()).toEqual({ running: false });
  await world.connect();
  expect((await agent.read([read('a')])).status).toBe('completed');
});

test('a newer version takes over from an older one, under its bridges', async () => {
  const { world, agent } = await approvedProject({ a: 'A' });
  const newer = path.join(world.folder, 'newer');
  cpSync(path.join(repository, 'out'), path.join(newer, 'out'), { recursive: true });
  symlinkSync(path.join(repository, 'node_modules'), path.join(newer, 'node_modules'));
  for (const file of globSync(path.join(newer, 'out/main/*.cjs'))) {
    writeFileSync(file, readText(file).replaceAll(`"${manifest.version}"`, '"99.0.0"'));
  }
  await world.connect({ command: [process.execPath, path.join(newer, manifest.bin.deckhand)] });
  await expect
    .poll(() => world.status())
    .toMatchObject({ version: '99.0.0', connections: [{}, {}] });
  expect((await agent.read([read('a')])).status).toBe('completed');
  await world.connect();
  expect((await world.status()).version).toBe('99.0.0');
});

test('the host answers nobody who lacks the token, and a long state path still works', async () => {
  const world = createWorld();
  world.env.DECKHAND_HOME = path.join(world.state, 'long'.repeat(40));
  await world.connect();
  const socket = connect(JSON.parse(readText(world.env.DECKHAND_HOME, 'host.json')).address);
  socket.write(
    'guess\n{"kind":"control"}\n{"id":1,"method":"stop","input":{"reason":"stopped"}}\n',
  );
  await once(socket.resume(), 'close');
  expect(socket.bytesRead).toBe(0);
  expect((await world.status()).running).toBe(true);
});

test('a display that does not work falls back to a headless host', async () => {
  const { ELECTRON_OVERRIDE_DIST_PATH } = process.env;
  const world = createWorld({
    env: { DECKHAND_HEADLESS: '', DISPLAY: ':987', ELECTRON_OVERRIDE_DIST_PATH },
  });
  await world.connect();
  expect((await world.status()).mode).toBe('headless');
  expect(readText(world.state, 'host.log')).toMatch(/X server|DISPLAY/);
});

test('bad flags and commands end with a message', async () => {
  const world = createWorld();
  const cases = [
    [['mcp', '--only', 'opps'], 'opps'],
    [['mcp', '--colour'], '--colour'],
    [['roots', 'add', 'nowhere', '--access', 'write'], 'nowhere is not a folder'],
    [['roots', 'add', 'project', '--access', 'all'], 'read, write'],
    [['roots', 'remove', 'project'], 'is not a root'],
    [['frobnicate'], 'unknown command'],
    [[], 'deckhand serve'],
  ];
  for (const [args, text] of cases) {
    expect(await world.cli(...args)).toMatchObject({
      failed: true,
      stdout: '',
      stderr: expect.stringContaining(text),
    });
  }
});
