import { isDeeperThan, isRecord, parseExactJson } from '../platform/json.ts';
import type { LineHandlers } from '../platform/lines.ts';
import { errorReply, failureReply, rpcCodes, type Message, type MessageId } from './json-rpc.ts';

export const maxRequestBytes = 10 * 1024 * 1024;
export const maxReplyBytes = 256 * 1024 * 1024;
const maxDepth = 200;

/** Turns a client's lines into JSON-RPC messages, and answers the lines that are none. */
export function parseMessages(
  onMessage: (message: Message, line: string) => void,
  reply: (message: Message) => void,
): LineHandlers {
  return {
    onLine(rawLine) {
      const line = rawLine.trim();
      if (line === '') return;
      let value: unknown;
      try {
        value = parseExactJson(line);
      } catch (error) {
        const text = `The message is not valid JSON: ${(error as Error).message}`;
        return reply(errorReply(recoverId(line), rpcCodes.parseError, text));
      }
      if (isDeeperThan(maxDepth, value)) {
        const text = `The message is nested more than ${maxDepth} deep. Nothing was done.`;
        return reply(failureReply(recoverId(line), (value as Message).method, 'too_large', text));
      }
      if (isMessage(value)) return onMessage(value, line);
      const text = 'Expected one JSON-RPC 2.0 request, notification or response on each line.';
      reply(errorReply(recoverId(line), rpcCodes.invalidRequest, text));
    },
    onOversize(edges, bytes) {
      const method = /"method"\s*:\s*"tools\\?\/call"/.test(edges) ? 'tools/call' : undefined;
      const text = `The message has ${bytes} bytes and the limit is ${maxRequestBytes}. Nothing was done; send the work in smaller calls.`;
      reply(failureReply(recoverId(edges), method, 'too_large', text));
    },
  };
}

function isMessage(value: unknown): value is Message {
  if (!isRecord(value) || value['jsonrpc'] !== '2.0') return false;
  const { id, method, params } = value;
  if (method === undefined) return 'result' in value || 'error' in value;
  const idFits = id === undefined || typeof id === 'string' || Number.isSafeInteger(id);
  return typeof method === 'string' && idFits && (params === undefined || isRecord(params));
}

const idField = String.raw`"id"\s*:\s*(-?(?:0|[1-9]\d*)|"[ !#-\[\]-~]*")`;
const envelopeField = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"`;
const leadingId = new RegExp(String.raw`^\s*\{\s*(?:${envelopeField}\s*,\s*)*${idField}`);
const trailingId = new RegExp(String.raw`${idField}(?:\s*,\s*${envelopeField})*\s*\}\s*$`);

/** Without its id in the answer, the client would wait for ever. It stands before or after `params`. */
function recoverId(text: string): MessageId | null {
  const id = (leadingId.exec(text) ?? trailingId.exec(text.slice(-512)))?.[1];
  return id === undefined ? null : (JSON.parse(id) as MessageId);
}
