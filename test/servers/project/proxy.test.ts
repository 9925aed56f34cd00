import { fileURLToPath } from 'node:url';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../support/agent.ts';
import {
  allow,
  ask,
  fixture,
  mounted,
  mountedTools,
  mountWorld,
  notificationsOf,
} from '../../support/mounts.ts';

const everything = {
  command: process.execPath,
  args: [
    fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js')),
    'stdio',
  ],
};

function capableClient(root) {
  const client = createClient('capable', [root], { sampling: {}, elicitation: { form: {} } });
  client.setRequestHandler(CreateMessageRequestSchema, ({ params }) => ({
    model: 'echo',
    role: 'assistant',
    content: { type: 'text', text: JSON.stringify(params.messages) },
  }));
  client.setRequestHandler(ElicitRequestSchema, () => ({
    action: 'accept',
    content: { name: 'Ada' },
  }));
  return client;
}

/** All that a client can get out of server-everything. `nameOf` gives a tool's name. */
async function tour(client, nameOf) {
  const heard = notificationsOf(client);
  const call = (tool, args = {}, extra) =>
    ask(client, 'tools/call', { name: nameOf(tool), arguments: args, ...extra });
  const refusal = (method, params) =>
    ask(client, method, params).catch(({ code, message }) => ({ code, message }));
  const { resources } = await ask(client, 'resources/list');
  const { task } = await call(
    'simulate-research-query',
    { topic: 'knots' },
    { task: { ttl: 60_000 } },
  );
  return {
    resources,
    templates: await ask(client, 'resources/templates/list'),
    document: await ask(client, 'resources/read', { uri: resources[0].uri }),
    fromTemplate: (await client.readResource({ uri: 'demo://resource/dynamic/text/7' })).contents[0]
      .uri,
    noResource: await refusal('resources/read', { uri: 'demo://nothing' }),
    prompts: await ask(client, 'prompts/list'),
    prompt: await ask(client, 'prompts/get', { name: 'args-prompt', arguments: { city: 'Brest' } }),
    badPrompt: await refusal('prompts/get', { name: 'args-prompt', arguments: {} }),
    completion: await ask(client, 'completion/complete', {
      ref: { type: 'ref/prompt', name: 'completable-prompt' },
      argument: { name: 'department', value: 'E' },
    }),
    image: await call('get-tiny-image'),
    structured: await call('get-structured-content', { location: 'Chicago' }),
    annotated: await call('get-annotated-message', { messageType: 'error', includeImage: true }),
    links: await call('get-resource-links', { count: 2 }),
    badArguments: await call('get-sum', { a: 'one' }),
    long: await call(
      'trigger-long-running-operation',
      { duration: 2.4, steps: 3 },
      { _meta: { progressToken: 'mine' } },
    ),
    progress: heard('progress'),
    roots: await call('get-roots-list'),
    sampling: await call('trigger-sampling-request', { prompt: 'hello' }),
    elicitation: await call('trigger-elicitation-request'),
    taskResult: (await ask(client, 'tasks/result', { taskId: task.taskId })).content,
  };
}

test('server-everything gives through Deckhand what it gives directly', async () => {
  const world = mountWorld();
  await allow(world, { all: everything });
  const direct = capableClient(world.project);
  await direct.connect(
    new StdioClientTransport({ ...everything, env: world.env, stderr: 'ignore' }),
  );
  onTestFinished(() => direct.close());
  const { client } = await world.connect({ client: capableClient(world.project) });

  const { tools: listed } = await ask(client, 'tools/list');
  const { tools: own } = await ask(direct, 'tools/list');
  expect(own.map(({ name }) => name)).toContain('trigger-sampling-request');
  expect(listed.filter(({ name }) => name.startsWith('mcp__'))).toEqual(
    own.map((tool) => ({ ...tool, name: `mcp__all__${tool.name}` })),
  );

  const [expected, got] = await Promise.all([
    tour(direct, (name) => name),
    tour(client, (name) => `mcp__all__${name}`),
  ]);
  expect(got).toEqual(expected);
  expect(got.progress).toHaveLength(3);
  expect(got.image.content.map(({ type }) => type)).toContain('image');
  expect(got.structured).toHaveProperty('structuredContent');
  expect(JSON.stringify(got.elicitation)).toContain('Ada');
  expect(JSON.stringify(got.roots)).toContain(world.project);
});

test('results, errors and metadata pass unchanged, also through mcp_call', async () => {
  const { agent } = await mounted(() => ({ s: fixture({ tools: ['reply', 'echo'] }) }));
  const result = { content: [{ type: 'text', text: 'é'.repeat(3e6), odd: 1 }], unheard: [null] };
  const error = { code: -31999, message: 'As it was', data: { why: 1 } };
  const ways = [
    (name, args) => ({ name, arguments: args }),
    (name, args) => ({ name: 'mcp_call', arguments: { name, arguments: args } }),
  ];
  for (const way of ways) {
    const call = (tool, args, extra) =>
      ask(agent.client, 'tools/call', { ...way(`mcp__s__${tool}`, args), ...extra });
    expect(await call('reply', { result })).toEqual(result);
    await expect(call('reply', { error })).rejects.toMatchObject({
      ...error,
      message: 'MCP error -31999: As it was',
    });
    const echo = await call('echo', { a: null }, { _meta: { trace: 't' } });
    expect(JSON.parse(echo.content[0].text)).toMatchObject({
      name: 'echo',
      arguments: { a: null },
      _meta: { trace: 't' },
    });
  }
  const asText = await agent.call('mcp_call', { name: 'mcp__s__echo', arguments: '{"a":1}' });
  expect(asText.arguments).toEqual({ a: 1 });
  expect((await agent.call('mcp_call', {})).code).toBe('invalid_arguments');
  expect((await agent.call('mcp_call', { name: 'ops_batch' })).code).toBe('unknown_tool');
});

test('a reply that cannot be passed on is an error, and the host lives on', async () => {
  const { agent } = await mounted(() => ({ s: fixture({ tools: ['reply', 'deep', 'echo'] }) }));
  const { pid } = await agent.call('mcp__s__echo', {});
  for (const reply of [{}, { result: 'text' }, { error: 'text' }]) {
    await expect(agent.call('mcp__s__reply', reply)).rejects.toThrow('not valid JSON-RPC');
  }
  await expect(agent.call('mcp__s__deep', {})).rejects.toThrow('nested too deeply');
  expect((await agent.call('mcp__s__echo', {})).pid).toBe(pid);
});

test('a cancellation reaches the server, and Pause stops and refuses proxied work', async () => {
  const { world, agent } = await mounted(({ notes }) => ({
    s: fixture({ notes, label: 's', tools: ['hang', 'echo'] }),
  }));
  const controller = new AbortController();
  const hanging = agent.call('mcp__s__hang', {}, { signal: controller.signal });
  await expect.poll(world.noted).toContain('call hang');
  controller.abort();
  await expect(hanging).rejects.toThrow('aborted');
  await expect.poll(world.noted).toContain('notifications/cancelled');

  const second = agent.call('mcp__s__hang', {});
  await expect.poll(world.noted).toHaveLength(4);
  await world.control('setPaused', { paused: true });
  expect((await second).code).toBe('paused');
  expect((await agent.call('mcp__s__echo', {})).code).toBe('paused');
  await expect(agent.client.readResource({ uri: 's://listed' })).rejects.toThrow('paused');
  const late = await world.connect();
  expect(await mountedTools(late)).toEqual([]);
  await world.control('setPaused', { paused: false });
  await expect.poll(() => mountedTools(late)).toHaveLength(2);
});

test('tools, prompts and resources of two servers never shadow one another', async () => {
  const { agent } = await mounted(() => ({
    a__b: fixture({ label: 'one', tools: ['c'] }),
    a: fixture({ label: 'two', tools: ['b__c', 'with.dot'] }),
    我的服务器: fixture({ label: 'three' }),
  }));
  const names = await mountedTools(agent);
  expect(names.at(-1)).toBe('mcp__server_3f0f164b__echo');
  const answers = await Promise.all(names.map((name) => agent.call(name, {})));
  expect(answers.map(({ label, name }) => `${label} ${name}`)).toEqual([
    'one c',
    'two b__c',
    'two with.dot',
    'three echo',
  ]);

  const { client } = agent;
  for (const uri of ['two://listed', 'three://unlisted']) {
    expect((await client.readResource({ uri })).contents[0].text).toBe(uri.split(':')[0]);
  }
  const { prompts } = await client.listPrompts();
  expect(prompts.map(({ name }) => name).slice(0, 3)).toEqual([
    'mcp__a__b__shared',
    'only-one',
    'mcp__a__shared',
  ]);
  expect((await client.getPrompt({ name: 'mcp__a__shared' })).description).toBe('two shared');
});

test('a new tool is announced, and mcp_tools finds it within the size of a result', async () => {
  const wordy = Array.from({ length: 70 }, (_, index) => ({
    name: `wordy${index}`,
    description: 'w'.repeat(380),
  }));
  const { agent } = await mounted(() => ({ s: fixture({ tools: ['grow', ...wordy] }) }));
  const heard = notificationsOf(agent.client);
  await agent.call('mcp__s__grow', {});
  expect(await agent.call('mcp_tools', { query: 'GROWN' })).toMatchObject({
    servers: [{ name: 's', origin: 'project', state: 'running', tools: 72 }],
    tools: [{ name: 'mcp__s__grown', inputSchema: { type: 'object' } }],
  });
  await expect.poll(() => heard('tools/list_changed')).toHaveLength(1);

  const all = await agent.call('mcp_tools', {});
  expect(JSON.stringify(all).length).toBeLessThan(36_000);
  expect(all.truncated).toBe(true);
  expect(all.tools.length + all.more.length).toBe(72);
});

test('with no manifest, or with --only ops, nothing is added or started', async () => {
  const world = mountWorld();
  const { client } = await world.connect({ args: ['--only', 'project'] });
  expect((await client.listTools()).tools).toEqual([]);
  expect((await client.listResources()).resources).toEqual([]);
  await client.close();

  await allow(world, { s: fixture({ notes: world.notes }) });
  const ops = await world.connect({ args: ['--only', 'ops'] });
  expect((await ops.client.listTools()).tools).toHaveLength(2);
  expect(ops.client.getServerCapabilities()).toEqual({ tools: { listChanged: true } });
  expect(await world.servers()).toEqual({});
  expect(world.noted()).toEqual([]);
});
