import { mkdir, mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { execaNode } from 'execa';
import { builtCommand } from '../locations.ts';

/** Every tool of one server, as a client of the built command sees it. */
export async function listTools(server: string): Promise<Tool[]> {
  await using scratch = await mkdtempDisposable(join(tmpdir(), 'deckhand-tools-'));
  const state = join(scratch.path, 'state');
  const env = {
    HOME: scratch.path,
    USERPROFILE: scratch.path,
    DECKHAND_HOME: state,
    DECKHAND_HEADLESS: '1',
    DSH_OPS_ENABLE_LEGACY_TOOLS: '1',
  };
  // `project` lists its own tools only where a server is configured.
  const cwd = join(scratch.path, 'project');
  await mkdir(join(cwd, '.agents'), { recursive: true });
  await writeFile(join(cwd, '.agents/mcp.json'), '{"mcpServers":{"any":{"command":"any"}}}');

  const client = new Client({ name: 'docs', version: '1' });
  const args = [builtCommand, 'mcp', '--only', server];
  try {
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env }));
    return (await client.listTools()).tools;
  } finally {
    await client.close();
    await execaNode(builtCommand, ['stop'], { env, nodeOptions: [] });
  }
}
