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
import { withUsableSchemas } from './usable-schemas.ts';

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
 * Every page of one of a server's lists. What is malformed is left out and logged: a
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
  const compiles = (outputSchema: Params): boolean => {
    try {
      // As a client will see it, with its numbers rounded.
      (validator ??= new AjvJsonSchemaValidator()).getValidator(
        JSON.parse(JSON.stringify(outputSchema)) as Params,
      );
      return true;
    } catch {
      return false;
    }
  };
  for (const given of await readPages(kind, (params) => ask(method, params))) {
    try {
      if (isDeeperThan(maxDepth, given)) throw new Error('It is nested too deeply.');
      const listing = (
        kind === 'tools' ? withUsableSchemas(given ?? {}, compiles) : given
      ) as Listing;
      validate(schema, listing);
      const { uri, uriTemplate, name } = listing;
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
  const seen = new Set<unknown>();
  for (let page = 0; page < maxPages && items.length <= maxItems; page += 1) {
    const { result, error } = await ask({ cursor });
    // Some servers end a list with an empty cursor, and then refuse it.
    if (error && (error.code === rpcCodes.methodNotFound || cursor === '')) return items;
    if (error) throw new Failure('unavailable', `It cannot list its ${kind}: ${error.message}`);
    const { [kind]: listed, nextCursor } = (result ?? {}) as Params;
    if (Array.isArray(listed)) items = items.concat(listed as Params[]);
    const isLast =
      typeof nextCursor !== 'string' ||
      seen.has(nextCursor) ||
      (nextCursor === '' && items.length === 0);
    if (isLast && items.length <= maxItems) return items;
    seen.add((cursor = nextCursor));
  }
  throw new Failure('too_large', `It lists over ${maxItems} ${kind}, or over ${maxPages} pages.`);
}
