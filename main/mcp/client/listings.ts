import {
  PromptSchema,
  ResourceSchema,
  ResourceTemplateSchema,
  ToolSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { TimeSlice } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import { isDeeperThan } from '../../platform/json.ts';
import { validate } from '../../platform/validate.ts';
import { rpcCodes, type Params, type Reply } from '../json-rpc.ts';

const maxPages = 1000;
const maxItems = 10_000;
const maxDepth = 100;

const kinds = {
  tools: { method: 'tools/list', schema: ToolSchema },
  prompts: { method: 'prompts/list', schema: PromptSchema },
  resources: { method: 'resources/list', schema: ResourceSchema },
  resourceTemplates: { method: 'resources/templates/list', schema: ResourceTemplateSchema },
};

export type ListKind = keyof typeof kinds;

export interface Listing extends Params {
  name: string;
  description?: string;
  uri?: string;
  uriTemplate?: string;
}

/**
 * Every page of one of a server's lists, unchanged. What is malformed is left out and logged: a
 * client would refuse the whole merged list over it, and lose the other servers too.
 */
export async function readList(
  kind: ListKind,
  ask: (method: string, params: Params) => Promise<Reply>,
  log: (text: string) => void,
): Promise<Listing[]> {
  const { method, schema } = kinds[kind];
  const listings = new Map<string, Listing>();
  const timeSlice = new TimeSlice();
  let validator: AjvJsonSchemaValidator | undefined;
  for (const given of await readPages(kind, (params) => ask(method, params))) {
    try {
      const listing = (kind === 'tools' ? withInputSchema(given) : given) as Listing;
      if (isDeeperThan(maxDepth, listing)) throw new Error('It is nested too deeply.');
      validate(schema, listing);
      const { outputSchema, uri, uriTemplate, name } = listing;
      if (outputSchema) (validator ??= new AjvJsonSchemaValidator()).getValidator(outputSchema);
      listings.set(uri ?? uriTemplate ?? name, listing);
    } catch (error) {
      const name = typeof given?.['name'] === 'string' ? `"${given['name']}"` : 'an item';
      log(`[deckhand] Left ${name} out of ${method}: ${(error as Error).message}\n`);
    }
    await timeSlice.yieldIfDue();
  }
  return [...listings.values()];
}

async function readPages(
  kind: ListKind,
  ask: (params: Params) => Promise<Reply>,
): Promise<(Params | null)[]> {
  let items: (Params | null)[] = [];
  let cursor: unknown;
  for (let page = 0; page < maxPages && items.length <= maxItems; page += 1) {
    const { result, error } = await ask({ cursor });
    if (error?.code === rpcCodes.methodNotFound) return [];
    if (error) throw new Failure('unavailable', `It cannot list its ${kind}: ${error.message}`);
    const { [kind]: listed, nextCursor } = (result ?? {}) as Params;
    if (Array.isArray(listed)) items = items.concat(listed as Params[]);
    if (!nextCursor && items.length <= maxItems) return items;
    cursor = nextCursor;
  }
  throw new Failure('too_large', `It lists over ${maxItems} ${kind}, or over ${maxPages} pages.`);
}

/** Tools without arguments often leave out what lenient clients do not miss. */
function withInputSchema(tool: Params | null): Params {
  return { ...tool, inputSchema: { type: 'object', ...(tool?.['inputSchema'] as Params) } };
}
