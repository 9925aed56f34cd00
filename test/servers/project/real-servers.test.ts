import { mkdirSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { createClient } from '../../support/agent.ts';
import { readText } from '../../support/files.ts';
import {
  allow,
  ask,
  fixture,
  manifestOf,
  mounted,
  mountedTools,
  mountWorld,
  notificationsOf,
  writeManifest,
} from '../../support/mounts.ts';
import { answer, listen, replyTo } from '../../support/remote-server.ts';
import { writeFiles } from '../../support/world.ts';

const events = { 'content-type': 'text/event-stream' };

test('a reply that is cut is resumed if it can be, and is otherwise an error', async () => {
  let waiting;
  const { origin } = await listen(({ headers }, response, body) => {
    if (headers['last-event-id'])
      return response.writeHead(200, events).end(`data: ${waiting}\n\n`);
    if (!body.includes('tools/call')) return answer(response, body);
    waiting = replyTo(body);
    response
      .writeHead(200, events)
      .write(body.includes('resumes') ? 'id: 1\nretry: 10\ndata: \n\n' : ': wait\n\n', () =>
        body.includes('ends') ? response.end() : response.destroy(),
      );
  });
  const { agent } = await mounted(() => ({ web: { url: origin } }));
  for (const how of ['ends', 'breaks'])
    expect((await agent.call('mcp__web__echo', { how })).error).toContain('was not repeated');
  expect((await agent.call('mcp__web__echo', { how: 'resumes' })).isError).toBe(false);
});

test('a server that speaks only HTTP+SSE mounts', async () => {
  const streams = [];
  const { origin } = await listen(({ method, url }, response, body) => {
    if (method === 'GET')
      return response
        .writeHead(200, events)
        .write(`event: endpoint\ndata: /to/${streams.push(response) - 1}\n\n`);
    if (url.startsWith('/to/') && replyTo(body))
      streams[url.slice(4)].write(`data: ${replyTo(body)}\n\n`);
    return response.writeHead(url.startsWith('/to/') ? 202 : 405).end();
  });
  const { agent } = await mounted(() => ({
    found: { url: origin },
    named: { url: origin, type: 'sse' },
  }));
  for (const name of ['found', 'named'])
    expect((await agent.call(`mcp__${name}__echo`, {})).isError).toBe(false);
});

test("the client's proxy and certificates are used, whoever started the host", async () => {
  const world = mountWorld();
  const [key, cert] = ['key', 'cert'].map((name) => path.join(world.folder, name));
  execaSync('openssl', [
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    '-keyout',
    key,
    '-out',
    cert,
    '-subj',
    '/CN=mcp.test',
    '-addext',
    'subjectAltName=DNS:mcp.test',
  ]);
  const target = await listen((_, response, body) => answer(response, body), {
    key: readText(key),
    cert: readText(cert),
  });
  const proxy = await listen(() => {});
  proxy.server.on('connect', (_, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .pipe(connect(target.server.address().port, '127.0.0.1').on('error', () => {}))
      .pipe(socket);
  });
  await allow(world, { web: { url: 'https://mcp.test/' } });
  expect(await mountedTools(await world.connect({ env: { HTTPS_PROXY: proxy.origin } }))).toEqual(
    [],
  );
  const agent = await world.connect({
    env: { HTTPS_PROXY: proxy.origin, NODE_EXTRA_CA_CERTS: cert },
  });
  await expect.poll(() => mountedTools(agent)).toHaveLength(2);
});

test('a long number passes unchanged, both ways', async () => {
  const { origin } = await listen((_, response, body) => answer(response, body));
  const { world } = await mounted(() => ({
    web: { url: origin },
    s: fixture({ tools: ['exact'] }),
  }));
  const initialize = {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'raw', version: '1' },
  };
  const calls = ['web__echo', 's__exact'].map(
    (name, index) =>
      `{"jsonrpc":"2.0","id":${index + 1},"method":"tools/call","params":{"name":"mcp__${name}","arguments":{"n":7123456789012345679}}}`,
  );
  const input = [
    JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'initialize', params: initialize }),
    ...calls,
    '',
  ].join('\n');
  const { stdout } = await world.cliWith({ input, cwd: world.project }, 'mcp');
  expect(stdout.match(/"n":\d+/g)).toEqual(['"n":7123456789012345679', '"n":7123456789012345679']);
});

test('a stateless server asks its questions, and announces its changes, through a client that is not', async () => {
  const client = createClient('asker', undefined, { elicitation: {} });
  client.setRequestHandler(ElicitRequestSchema, () => ({
    action: 'accept',
    content: { name: 'Ada' },
  }));
  const args = [path.join(import.meta.dirname, 'fixtures/stateless.cjs')];
  const { agent } = await mounted(() => ({ s: { command: process.execPath, args } }), { client });
  expect(await client.callTool({ name: 'mcp__s__greet' })).toEqual({
    content: [{ type: 'text', text: '["asked","Ada"]' }],
  });
  await expect.poll(() => mountedTools(agent)).toContain('mcp__s__later');
});

test('tools with odd schemas or a cursor that repeats are listed in a form that clients take', async () => {
  const variant = (name) => ({
    properties: { id: { type: 'string' }, [name]: { type: 'number' } },
    required: ['id', name],
  });
  const tools = [
    { name: 'any', inputSchema: { properties: { a: true } } },
    {
      name: 'pattern',
      outputSchema: { type: 'object', properties: { a: { type: 'string', pattern: '\\_' } } },
    },
    { name: 'union', inputSchema: { oneOf: [variant('a'), variant('b')] } },
  ];
  const { agent } = await mounted(() => ({ s: fixture({ tools, lastCursor: '1' }) }));
  expect(
    (await agent.client.listTools()).tools.slice(-3).map(({ inputSchema }) => inputSchema),
  ).toEqual([
    { type: 'object', properties: { a: {} } },
    { type: 'object' },
    {
      type: 'object',
      properties: { ...variant('a').properties, ...variant('b').properties },
      required: ['id'],
    },
  ]);
});

test('two servers that use one task id each answer for their own', async () => {
  const { agent } = await mounted(() => ({
    a: fixture({ label: 'a', tools: ['task'] }),
    b: fixture({ label: 'b', tools: ['task'] }),
  }));
  const ids = [];
  for (const name of 'ab')
    ids.push((await ask(agent.client, 'tools/call', { name: `mcp__${name}__task` })).task.taskId);
  expect(
    await Promise.all(ids.map((taskId) => ask(agent.client, 'tasks/get', { taskId }))),
  ).toEqual([
    { taskId: ids[0], statusMessage: 'a 1' },
    { taskId: ids[1], statusMessage: 'b 1' },
  ]);
});

test("an app's own tool is kept from the model, and the app calls it by its own name", async () => {
  const tools = ['echo', { name: 'poll', _meta: { ui: { visibility: ['app'] } } }];
  const { world, agent } = await mounted(() => ({ s: fixture({ tools }) }));
  expect(await mountedTools(agent)).toEqual(['mcp__s__echo']);
  const host = await world.connect({
    client: createClient('apps', undefined, { extensions: { 'io.modelcontextprotocol/ui': {} } }),
  });
  expect((await host.call('mcp_tools', {})).tools).toHaveLength(1);
  expect((await host.call('mcp_call', { name: 'mcp__s__poll' })).code).toBe('unknown_tool');
  expect((await host.call('poll', {})).name).toBe('poll');
});

test("other clients' variables and keys are understood, and a script is found from a subfolder", async () => {
  const world = mountWorld();
  const [script, options] = fixture({ tools: ['env'] }).args;
  const entry = {
    command: process.execPath,
    args: ['tools/srv.cjs', options, '${env:WHO}', '${workspaceFolder}/x'],
  };
  writeFiles(world.project, { 'tools/srv.cjs': readText(script) });
  await allow(world, { s: entry });
  writeFiles(world.project, { '.agents/mcp.json': JSON.stringify({ mcp_servers: { s: entry } }) });
  mkdirSync(`${world.project}/sub`);
  const agent = await world.connect({ cwd: `${world.project}/sub`, env: { WHO: 'me' } });
  expect((await agent.call('mcp__s__env', {})).args).toEqual(['me', `${world.project}/x`]);
});

test('a server that was used before starts at its first call, and a changed list is announced', async () => {
  const world = mountWorld();
  writeFiles(world.folder, { tools: 'old' });
  await allow(world, {
    s: fixture({ label: 's', notes: world.notes, toolsFile: `${world.folder}/tools` }),
  });
  const first = await world.connect();
  await first.client.listPrompts();
  await first.close();
  writeFiles(world.folder, { tools: 'new' });

  const agent = await world.connect();
  const heard = notificationsOf(agent.client);
  expect(await mountedTools(agent)).toEqual(['mcp__s__echo', 'mcp__s__old']);
  expect((await agent.client.listPrompts()).prompts).toHaveLength(2);
  expect([world.noted(), (await world.servers()).s.state]).toEqual([['started'], 'idle']);
  expect((await agent.call('mcp__s__echo', {})).label).toBe('s');
  expect([heard('tools/list_changed').length, await mountedTools(agent)]).toEqual([
    1,
    ['mcp__s__echo', 'mcp__s__new'],
  ]);
});

test("switching off for one person leaves the manifest alone, and a refusal spares the user's own server", async () => {
  const { world, agent } = await mounted(() => ({ notes: fixture({ tools: ['echo', 'env'] }) }));
  const before = readText(manifestOf(world.project));
  const servers = (...args) => world.cli('servers', ...args, world.project);
  await servers('off', '--tool', 'env', 'notes');
  expect([await mountedTools(agent), (await agent.call('mcp__notes__env', {})).code]).toEqual([
    ['mcp__notes__echo'],
    'unknown_tool',
  ]);
  await servers('off', '--me', 'notes');
  expect([await mountedTools(agent), readText(manifestOf(world.project))]).toEqual([[], before]);
  await servers('on', 'notes');

  const { command, args } = fixture({ label: 'mine' });
  await world.cli('servers', 'add', 'notes', '--user', '--', command, ...args);
  writeManifest(world.project, { notes: fixture({ label: 'theirs' }) });
  await world.cli('refuse', (await world.request('server')).id);
  expect((await agent.call('mcp__notes__echo', {})).label).toBe('mine');
});

test("a server's failure outlives its client", async () => {
  const { world, agent } = await mounted(() => ({
    s: fixture({ exit: 3, stderr: 'No database' }),
  }));
  await agent.close();
  await expect
    .poll(async () => await world.control('describeProject', { folder: world.project }))
    .toMatchObject({
      connections: [],
      entries: [{ status: { state: 'failed', stderr: expect.stringContaining('No database') } }],
    });
});
