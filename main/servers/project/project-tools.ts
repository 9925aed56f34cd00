import { z } from 'zod';
import type { Mounts } from '../../core/mounts/mounts.ts';
import type { Params } from '../../mcp/json-rpc.ts';
import { validate } from '../../platform/validate.ts';
import { toAdvertisedSchema } from '../advertised-schema.ts';
import { coerceArguments } from '../arguments.ts';
import { defineTool, jsonResult, type Tool } from '../tool.ts';
import { searchTools } from './search-tools.ts';

const callInput = z.strictObject({
  name: z.string().min(1),
  arguments: z.looseObject({}).default({}),
});

const callSchema = {
  ...toAdvertisedSchema(callInput),
  // Spelled out, because some clients read an empty `properties` as "takes nothing".
  properties: { name: { type: 'string' }, arguments: { type: 'object' } },
};

/** It has no handler: a call to it is unwrapped, and then proxied like any other. */
export const mcpCall: Tool['listing'] = {
  name: 'mcp_call',
  title: 'Call a server',
  description: "Call a tool that mcp_tools found, even if it is not in this client's list.",
  inputSchema: callSchema,
  annotations: {},
};

/** The parameters of the `tools/call` that a call to `mcp_call` stands for. */
export function unwrapCall(params: Params): Params & { name: string } {
  return {
    ...params,
    ...validate(callInput, coerceArguments(params['arguments'] ?? {}, callSchema)),
  };
}

export function mcpTools(mounts: Mounts): Tool {
  return defineTool({
    name: 'mcp_tools',
    title: 'Find server tools',
    description:
      "Show this project's MCP servers with their state, and their tools with schemas. All words of `query` must match.",
    annotations: { readOnlyHint: true },
    input: z.strictObject({ query: z.string().max(500).default('') }),
    access: () => mounts.ready(),
    run: ({ query }) => jsonResult(searchTools(mounts, query)),
  });
}
