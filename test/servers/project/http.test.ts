import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import {
  ask,
  mountedTools,
  mountWorld,
  notificationsOf,
  trust,
  writeManifest,
} from '../../support/mounts.ts';

const headers = { Authorization: 'Bearer s3cret' };

function sdkServer(seen) {
  const server = new McpServer({ name: 'loopback', version: '1' });
  server.registerTool(
    'draw',
    { outputSchema: { width: z.number() } },
    async ({ _meta: meta, sendNotification }) => {
      seen.calls += 1;
      const { progressToken } = meta ?? {};
      if (progressToken)
        await sendNotification({
          method: 'notifications/progress',
          params: { progressToken, progress: 1 },
        });
      return {
        content: [{ type: 'image', data: 'aGk=', mimeType: 'image/png' }],
        structuredContent: { width: 1 },
      };
    },
  );
  server.registerTool('hang', {}, () => new Promise(() => (seen.calls += 1)));
  server.registerResource('note', 'note://one', {}, ({ href }) => ({
    contents: [{ uri: href, text: 'N' }],
  }));
  server.registerPrompt('greet', {}, () => ({
    messages: [{ role: 'user', content: { type: 'text', text: 'Hi' } }],
  }));
  return server;
}

async function startLoopback() {
  const sessions = new Map();
  const seen = { requests: 0, calls: 0 };
  async function serve(request, response) {
    seen.requests += 1;
    if (request.headers.authorization !== headers.Authorization)
      return response.writeHead(401).end('Who?');
    const id = request.headers['mcp-session-id'];
    if (id)
      return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => void sessions.set(made, transport),
      onsessionclosed: (ended) => void sessions.delete(ended),
    });
    await sdkServer(seen).connect(transport);
    return transport.handleRequest(request, response);
  }
  const http = createServer((request, response) => void serve(request, response));
  const listen = (port) => once(http.listen(port, '127.0.0.1'), 'listening');
  function stop() {
    sessions.clear();
    http.close().closeAllConnections();
  }
  await listen(0);
  onTestFinished(stop);
  const { port } = http.address();
  return { url: `http://127.0.0.1:${port}/mcp`, sessions, seen, stop, start: () => listen(port) };
}

async function mountLoopback() {
  const [world, loopback] = [mountWorld(), await startLoopback()];
  const web = {
    url: loopback.url,
    command: 'ignored',
    headers: { Authorization: 'Bearer ${WEB_TOKEN}' },
  };
  writeManifest(world.project, { web });
  return {
    world,
    loopback,
    connect: (WEB_TOKEN = 's3cret') => world.connect({ env: { WEB_TOKEN } }),
  };
}

async function tour(client, prefix) {
  const heard = notificationsOf(client);
  const { tools } = await ask(client, 'tools/list');
  return {
    tools: tools
      .filter(({ name }) => name.startsWith(prefix))
      .map((tool) => ({ ...tool, name: tool.name.slice(prefix.length) })),
    drawn: await ask(client, 'tools/call', {
      name: `${prefix}draw`,
      _meta: { progressToken: 'p' },
    }),
    resources: await ask(client, 'resources/list'),
    note: await ask(client, 'resources/read', { uri: 'note://one' }),
    prompts: await ask(client, 'prompts/list'),
    prompt: await ask(client, 'prompts/get', { name: 'greet' }),
    progress: heard('progress'),
  };
}

test('an HTTP server gives what it gives directly, before and after it restarts', async () => {
  const { world, loopback, connect } = await mountLoopback();
  const agent = await connect();
  expect(await mountedTools(agent)).toEqual([]);
  expect(loopback.seen.requests).toBe(0);
  const shown = await trust(world);
  expect(shown).toContain(`Connects to ${loopback.url}`);
  expect(shown).toContain('Reads your variables WEB_TOKEN');
  await expect.poll(() => mountedTools(agent)).toHaveLength(2);

  const direct = new Client({ name: 'direct', version: '1' });
  await direct.connect(
    new StreamableHTTPClientTransport(new URL(loopback.url), { requestInit: { headers } }),
  );
  const expected = await tour(direct, '');
  await direct.close();
  expect(expected.progress).toHaveLength(1);
  expect(await tour(agent.client, 'mcp__web__')).toEqual(expected);

  // It answers 404 from now on, and the very next call still runs once.
  loopback.sessions.clear();
  expect(await tour(agent.client, 'mcp__web__')).toEqual(expected);
  expect(loopback.seen.calls).toBe(3);

  const hanging = agent.call('mcp__web__hang', {});
  await expect.poll(() => loopback.seen.calls).toBe(4);
  loopback.stop();
  expect((await hanging).error).toContain('was not repeated');
  expect((await agent.call('mcp__web__draw', {})).error).toContain('cannot be reached');
  await loopback.start();
  expect(await tour(agent.client, 'mcp__web__')).toEqual(expected);
  expect(loopback.seen.calls).toBe(5);

  await agent.close();
  await expect.poll(() => loopback.sessions.size).toBe(0);
});

test('a refused or malformed header is reported without its value', async () => {
  const { world, connect } = await mountLoopback();
  await trust(world);
  for (const [token, cause] of [
    ['wr0ng', 'HTTP 401'],
    ['wr0ng\nX-Other: 1', 'header Authorization'],
  ]) {
    const { servers } = await (await connect(token)).call('mcp_tools', {});
    await expect
      .poll(async () => JSON.stringify(await world.control('listProjects')))
      .toContain(cause);
    expect(JSON.stringify([servers, await world.control('listProjects')])).not.toContain('wr0ng');
  }
});

test('revoking the folder ends its HTTP servers too', async () => {
  const { world, loopback, connect } = await mountLoopback();
  await world.approve(world.project, 'read');
  await trust(world);
  const agent = await connect();
  expect(await mountedTools(agent)).toHaveLength(2);
  await world.cli('roots', 'remove', world.project);
  expect(await mountedTools(agent)).toEqual([]);
  await expect.poll(() => loopback.sessions.size).toBe(0);
});
