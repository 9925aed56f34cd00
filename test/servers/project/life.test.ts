import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  allow,
  fixture,
  mounted,
  mountedTools,
  mountWorld,
  notificationsOf,
  processesWith,
} from '../../support/mounts.ts';
import { writeFiles } from '../../support/world.ts';

/** Behind a shell, deaf to the end of its input, and with a detached child that ignores SIGTERM. */
function clinging(mark) {
  const { command, args } = fixture({ stays: true, child: mark });
  return { command: 'sh', args: ['-c', '"$@"; true', 'sh', command, ...args] };
}

test("two projects use one name at once, and neither sees the other's", async () => {
  const world = mountWorld();
  const second = world.makeProject('second');
  await allow(world, { db: fixture({ label: 'first', tools: ['echo', 'first'] }) });
  await allow(world, { db: fixture({ label: 'second' }) }, second);
  const agents = await Promise.all([world.connect(), world.connect({ mcpRoots: [second] })]);
  const answers = await Promise.all(agents.map((agent) => agent.call('mcp__db__echo', {})));
  expect(answers.map(({ label }) => label)).toEqual(['first', 'second']);
  expect(await mountedTools(agents[1])).toEqual(['mcp__db__echo']);
  expect((await agents[1].call('mcp__db__first', {})).code).toBe('unknown_tool');
  expect((await agents[0].client.listResources()).resources).toMatchObject([{ name: 'first' }]);
});

test('unmounting ends the whole tree, and so does a new host after a killed one', async () => {
  const { world, agent } = await mounted(({ notes }) => ({ s: clinging(notes) }));
  const tree = () => processesWith(world.notes);
  await expect.poll(tree).toHaveLength(3);
  const old = tree();
  await world.killHost();
  await expect.poll(async () => (await agent.call('mcp__s__echo', {})).name).toBe('echo');
  await expect.poll(() => tree().filter((pid) => old.includes(pid))).toEqual([]);
  await expect.poll(tree).toHaveLength(3);
  await agent.close();
  await expect.poll(tree).toEqual([]);
});

test('servers start side by side', async () => {
  const world = mountWorld();
  const gate = path.join(world.folder, 'gate');
  const names = ['a', 'b', 'c', 'd', 'e'];
  await allow(
    world,
    Object.fromEntries(names.map((name) => [name, fixture({ notes: world.notes, gate })])),
  );
  await world.control('setPreferences', { values: { serverWaitSeconds: 600 } });
  const listing = mountedTools(await world.connect());
  await expect.poll(world.noted).toHaveLength(5);
  writeFileSync(gate, '');
  expect(await listing).toHaveLength(5);
});

test('a silent server is waited for once, and joins when it answers', async () => {
  const world = mountWorld();
  const gate = path.join(world.folder, 'gate');
  writeFiles(world.state, { 'preferences.json': '{"serverWaitSeconds": 1}' });
  await allow(world, { a: fixture(), silent: fixture({ gate }), b: fixture() });
  const agent = await world.connect();
  await expect.poll(() => mountedTools(agent)).toEqual(['mcp__a__echo', 'mcp__b__echo']);

  // Any further wait would outlast this test.
  await world.control('setPreferences', { values: { serverWaitSeconds: 600 } });
  expect(await mountedTools(agent)).toHaveLength(2);
  expect(await mountedTools(await world.connect())).toHaveLength(2);

  const heard = notificationsOf(agent.client);
  writeFileSync(gate, '');
  await expect.poll(() => heard('tools/list_changed')).toHaveLength(1);
  expect(await mountedTools(agent)).toContain('mcp__silent__echo');
});

test('a crashed server comes back, told what it was told before, and the call is not repeated', async () => {
  const { world, agent } = await mounted(({ notes }) => ({
    s: fixture({ notes, label: 's', stderr: 'hello', tools: ['crash', 'echo'] }),
  }));
  const told = ['logging/setLevel', 'resources/subscribe'];
  const count = (line) => world.noted().filter((each) => each === line).length;
  await agent.client.setLoggingLevel('debug');
  await agent.client.subscribeResource({ uri: 's://listed' });
  expect(await agent.call('mcp__s__crash', {})).toMatchObject({
    isError: true,
    error: expect.stringContaining('exited with code 3'),
  });
  const { pid } = await agent.call('mcp__s__echo', {});
  expect(world.noted()).toEqual([
    'started',
    ...told,
    'call crash',
    'started',
    ...told,
    'call echo',
  ]);
  expect((await world.servers()).s).toMatchObject({
    state: 'running',
    tools: ['mcp__s__crash', 'mcp__s__echo'],
    stderr: 'hello\n[deckhand] It exited with code 3.\nhello\n',
  });

  const heard = notificationsOf(agent.client);
  await world.killHost();
  await expect.poll(() => told.map(count)).toEqual([3, 3]);
  expect(heard('resources/list_changed')).toHaveLength(1);
  const restarted = (await agent.call('mcp__s__echo', {})).pid;
  await world.control('testServer', { project: world.project, name: 's' });
  const latest = await agent.call('mcp__s__echo', {});
  expect(latest.name).toBe('echo');
  expect([pid, restarted]).not.toContain(latest.pid);
});

test('missing, dying, noisy and sloppy servers are reported, and harm no other', async () => {
  const badSchema = { name: 'badSchema', outputSchema: { type: 'object', $ref: '#/nowhere' } };
  const { world, agent } = await mounted(({ notes }) => ({
    missing: { command: 'no-such-program' },
    dying: fixture({ notes, stderr: 'no database', exit: 2 }),
    noisy: fixture({ banner: 'Welcome!\n{"level":"info"}' }),
    flooding: fixture({ flood: true }),
    sloppy: fixture({ tools: [{ name: 7 }, badSchema, 'echo', 'echo'] }),
  }));
  const names = await mountedTools(agent);
  expect(names).toEqual([
    'mcp__noisy__echo',
    'mcp__flooding__echo',
    'mcp__sloppy__badSchema',
    'mcp__sloppy__echo',
  ]);
  for (const name of names) expect((await agent.call(name, {})).name).toBe(name.split('__')[2]);
  expect((await agent.read([{ op: 'glob' }])).status).toBe('completed');
  await expect
    .poll(() => world.servers())
    .toMatchObject({
      missing: { state: 'failed', problem: expect.stringContaining('not on PATH') },
      dying: {
        state: 'failed',
        problem: 'It exited with code 2.',
        stderr: expect.stringContaining('no database'),
      },
      noisy: { stderr: '[stdout] Welcome!\n[stdout] {"level":"info"}\n' },
      flooding: { stderr: expect.stringMatching(/^[noise\n]{16000}$/) },
      sloppy: { stderr: expect.stringContaining('Left an item out') },
    });
  expect(world.noted()).toHaveLength(5);
  expect((await world.cli('servers', 'list')).stdout).toContain('no database');
});
