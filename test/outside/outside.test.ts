import { createRequire } from 'node:module';
import path from 'node:path';
import { execaNode } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { ensurePackage } from '../../scripts/setup/npm-package.ts';
import { readText } from '../support/files.ts';
import { read, write } from '../support/steps.ts';
import { approvedProject } from '../support/world.ts';

const inspector = { name: '@modelcontextprotocol/inspector', version: '2.19.0' };
const newerSdk = { name: '@modelcontextprotocol/client', version: '2.6.0' };

test('the official inspector finds no fault in the tools, and calls them', async () => {
  const installed = await ensurePackage(inspector);
  const { bin } = JSON.parse(readText(installed, 'package.json'));
  const { world, project, agent } = await approvedProject({}, 'full');
  const variables = Object.entries(world.env).flatMap(([name, value]) => [
    '-e',
    `${name}=${value}`,
  ]);
  const inspect = (...args) =>
    execaNode(
      path.join(installed, bin['mcp-inspector']),
      ['--cli', ...world.command, 'mcp', ...variables, '--method', ...args],
      {
        cwd: project,
        env: { ...world.env, MCP_INSPECTOR_SECRET_STORE: 'memory' },
        extendEnv: false,
        nodeOptions: [],
      },
    );
  async function call(name, ...args) {
    const { stdout } = await inspect('tools/call', '--tool-name', name, '--tool-arg', ...args);
    return JSON.parse(JSON.parse(stdout).content[0].text);
  }

  const listed = await inspect('tools/list', '--strict');
  expect(listed.stderr).not.toMatch(/warning|error/i);
  expect(JSON.parse(listed.stdout).tools).toEqual((await agent.client.listTools()).tools);

  await call('ops_batch', `steps=${JSON.stringify([write('a.txt', 'seen')])}`, 'idempotency_key=k');
  expect(await call('shell_run', 'command=cat a.txt')).toMatchObject({ stdout: { text: 'seen' } });
});

test('a client on version 2 of the SDK probes, falls back and calls a tool', async () => {
  const load = createRequire(path.join(await ensurePackage(newerSdk), 'package.json'));
  const { Client } = load(newerSdk.name);
  const { StdioClientTransport } = load(`${newerSdk.name}/stdio`);
  const { world, project } = await approvedProject({ 'a.txt': 'seen' });
  const client = new Client(
    { name: 'newer', version: '1' },
    { versionNegotiation: { mode: 'auto' } },
  );
  onTestFinished(() => client.close());

  const [command, ...args] = [...world.command, 'mcp'];
  await client.connect(new StdioClientTransport({ command, args, cwd: project, env: world.env }));

  expect(client.getNegotiatedProtocolVersion()).toBe('2025-11-25');
  const { content } = await client.callTool({
    name: 'ops_batch',
    arguments: { steps: [read('a.txt')] },
  });
  expect(JSON.parse(content[0].text).preview[0].value).toBe('seen');
});
