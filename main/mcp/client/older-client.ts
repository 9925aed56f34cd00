import { isRecord } from '../../platform/json.ts';
import type { Params } from '../json-rpc.ts';

/** The revision that brought each kind of content. */
const contentSince: Record<string, string> = { audio: '2025-03-26', resource_link: '2025-06-18' };

/** A stateless server's result, in the form that a client of an earlier revision takes. */
export function forOlderClient(method: string, given: Params, revision: string): Params {
  const { resultType: _type, ttlMs: _ttl, cacheScope: _scope, ...result } = given;
  if (method === 'tools/list')
    return { tools: (result['tools'] as Params[]).map(withObjectOutput) };
  if (method !== 'tools/call') return result;

  const { structuredContent, content = [], ...rest } = result as Params & { content?: Params[] };
  const asText = (value: unknown): Params => ({ type: 'text', text: JSON.stringify(value) });
  const blocks = content.map((block) =>
    revision < (contentSince[String(block['type'])] ?? '')
      ? asText({ ...block, data: undefined })
      : block,
  );
  const isObject = isRecord(structuredContent);
  const needsText = structuredContent !== undefined && (blocks.length === 0 || !isObject);
  const json = asText(structuredContent);
  return {
    ...rest,
    content:
      needsText && !blocks.some(({ text }) => text === json['text']) ? [...blocks, json] : blocks,
    ...(isObject && { structuredContent }),
  };
}

/** Earlier revisions know only objects as structured output. Anything else comes as text. */
function withObjectOutput({ outputSchema, ...tool }: Params): Params {
  return isRecord(outputSchema) && outputSchema['type'] === 'object'
    ? { ...tool, outputSchema }
    : tool;
}
