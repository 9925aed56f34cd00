import { randomUUID } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

/** An SDK client on `deckhand mcp`. `mcpRoots` are folders that it advertises; or bring a `client`. */
export async function connectAgent({
  command,
  cwd,
  env,
  args = [],
  name = 'test-agent',
  mcpRoots,
  client = createClient(name, mcpRoots),
}) {
  const transport = new StdioClientTransport({
    command: command[0],
    args: [...command.slice(1), 'mcp', ...args],
    cwd,
    env,
  });
  await client.connect(transport);

  /** The tool's JSON, with `isError` beside its fields. */
  async function call(tool, toolArguments, options) {
    const result = await client.callTool(
      { name: tool, arguments: toolArguments },
      undefined,
      options,
    );
    const [{ text }] = result.content;
    return {
      ...(text.startsWith('==> ') ? { text } : JSON.parse(text)),
      isError: result.isError === true,
    };
  }

  return {
    client,
    pid: transport.pid,
    call,
    /** The text of `read_files`. */
    readFiles: async (paths, extra) =>
      (await client.callTool({ name: 'read_files', arguments: { paths, ...extra } })).content[0]
        .text,
    read: (steps, extra) => call('ops_batch', { steps, ...extra }),
    change: (steps, extra) => call('ops_batch', { steps, idempotency_key: randomUUID(), ...extra }),
    close: () => client.close(),
  };
}

export function createClient(name, mcpRoots, capabilities = {}) {
  const client = new Client(
    { name, version: '1' },
    { capabilities: { ...capabilities, ...(mcpRoots && { roots: { listChanged: true } }) } },
  );
  if (mcpRoots) {
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: mcpRoots.map((folder) => ({ uri: pathToFileURL(folder).href })),
    }));
  }
  return client;
}
