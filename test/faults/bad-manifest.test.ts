import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { allow, fixture, mounted, mountedTools, mountWorld } from '../support/mounts.ts';
import { listen } from '../support/remote-server.ts';
import { writeFiles } from '../support/world.ts';
import { mangle, oddNonText, oddTexts, oddValue } from './rig/bad-values.ts';
import { directConnection } from './rig/direct-connection.ts';
import { startHost } from './rig/probed-host.ts';
import { dice, range, report, sized, tally } from './rig/run.ts';
import { answered, slip, watchHost } from './rig/watchful.ts';

test('a bad manifest is explained, whether or not it is trusted', async () => {
  const world = mountWorld();
  await world.approve(world.project, 'full');
  const finish = await watchHost(world, await startHost(world));
  const random = dice('manifest');
  const { below, pick } = random;
  const server = createServer((_request, response) => response.end(pick(oddTexts)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  // The only program is `true`, and the only address is the server above.
  const odd = () => oddValue(random);
  const fields = {
    command: () => pick([oddNonText(random), '', 'true\0']),
    url: () => pick([oddNonText(random), 'nowhere', `http://127.0.0.1:${server.address().port}/`]),
    args: () => pick([odd(), [odd(), '${', '${A:-${B}}']]),
    env: () => pick([odd(), { [pick(oddTexts)]: odd() }]),
    headers: () => pick([odd(), { a: odd() }]),
    cwd: odd,
    type: odd,
    disabled: odd,
  };
  function entry() {
    const spoiled = range(1 + below(2)).map(() => pick(Object.keys(fields)));
    return {
      command: 'true',
      ...Object.fromEntries(spoiled.map((name) => [name, fields[name]()])),
    };
  }
  const kinds = [
    () => JSON.stringify({ mcpServers: { [pick(oddTexts)]: entry(), other: entry() } }),
    () => JSON.stringify(pick([odd(), { mcpServers: odd() }, { mcpServers: { one: odd() } }])),
    () => mangle('{"mcpServers": {"one": {"command": "true", "args": ["a"]}}} // end', random),
    () => pick(['[', '{"mcpServers":', '/*', '"', ',', '\n']).repeat(pick([1, 50_000, 2_000_000])),
  ];
  const { counts, count } = tally();

  for (const round of range(sized(60, 600))) {
    const kind = round % kinds.length;
    const text = kinds[kind]();
    const about = String(text).slice(0, 300);
    writeFiles(world.project, { '.agents/mcp.json': text });
    const describe = () =>
      answered(world.control('describeProject', { folder: world.project }), about);
    const { error } = await describe();
    expect(error?.message ?? 'mcp.json').toContain('mcp.json');
    const isTrusted = !error && kind === 0 && below(3) === 0;
    const complaint = isTrusted ? (await world.cli('trust', world.project, '--yes')).stderr : '';
    expect(complaint, about).not.toMatch(slip);
    if (isTrusted) count('of those read, trusted');
    const line = await directConnection(world, { servers: ['ops', 'project'] });
    const listed = await answered(line.ask({ jsonrpc: '2.0', id: 1, method: 'tools/list' }), about);
    expect(listed.result.tools[0].name).toBe('ops_batch');
    expect(JSON.stringify(await describe()), about).not.toMatch(slip);
    line.input.destroy();
    count(error ? 'refused whole, with the cause' : 'read entry by entry');
  }
  expect(Object.keys(counts)).toHaveLength(3);
  report('Bad manifests', { ...counts, ...(await finish()) });
});

test('a cwd that the system cannot name costs only its own server', async () => {
  const { world, agent } = await mounted(() => ({
    good: fixture(),
    bad: fixture({}, { cwd: 'x'.repeat(300) }),
  }));
  expect(await mountedTools(agent)).toEqual(['mcp__good__echo']);
  await agent.close();
  expect(
    JSON.stringify(await world.control('describeProject', { folder: world.project })),
  ).toContain('"failed"');
});

test('an SSE server that never answers does not keep the host from stopping', async () => {
  const asked = Promise.withResolvers();
  const { origin } = await listen(asked.resolve);
  const world = mountWorld();
  await allow(world, { mute: { type: 'sse', url: origin } });
  await world.connect();
  await asked.promise;
  expect((await world.cliWith({ timeout: 30_000 }, 'stop')).stdout).toContain('has stopped');
});
