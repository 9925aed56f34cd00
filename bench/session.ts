import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  StdioClientTransport,
  type StdioServerParameters,
} from '@modelcontextprotocol/sdk/client/stdio.js';
import {
  CallToolResultSchema,
  ListToolsResultSchema,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import type { Bench } from './workload.ts';

/** How a client launches a server. */
export type Launch = StdioServerParameters;

export interface Session {
  pid: number;
  tools: Tool[];
  /** Returns the reply's text, and throws if it is an error. */
  call(name: string, args: Record<string, unknown>): Promise<string>;
  ping(): Promise<unknown>;
  close(): Promise<void>;
}

/** Launches a server and lists its tools, with the same client for every contender. */
export async function connect({ cleanUp }: Bench, launch: Launch): Promise<Session> {
  const client = new Client({ name: 'deckhand-bench', version: '1.0.0' });
  const transport = new StdioClientTransport({ ...launch, stderr: 'ignore' });
  cleanUp.defer(() => client.close());
  await client.connect(transport);
  // Not listTools() and callTool(): they would charge a server for the client's schema checks.
  const { tools } = await client.request({ method: 'tools/list' }, ListToolsResultSchema);
  assert.ok(transport.pid);
  return {
    pid: transport.pid,
    tools,
    async call(name, args) {
      const request = { method: 'tools/call', params: { name, arguments: args } };
      const { content, isError } = await client.request(request, CallToolResultSchema);
      const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('');
      if (isError) throw new Error(`${name} failed: ${text}`);
      return text;
    },
    ping: () => client.ping(),
    close: () => client.close(),
  };
}
