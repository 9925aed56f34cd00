import { Failure } from '../platform/errors.ts';

export type MessageId = string | number;
export type Params = Record<string, unknown>;

export interface Reply {
  result?: unknown;
  error?: { code: number; message: string };
}

export interface Message extends Reply {
  jsonrpc?: '2.0';
  id?: MessageId | null;
  method?: string;
  params?: Params;
}

export const rpcCodes = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  resourceNotFound: -32002,
};

/** A tool call fails as a tool result, which the model sees; any other as a protocol error. */
export function failureReply(
  id: MessageId | null,
  method: string | undefined,
  code: string,
  error: string,
): Message {
  if (method !== 'tools/call' || id === null) {
    return errorReply(id, rpcCodes.internalError, `${error} (${code})`);
  }
  const content = [{ type: 'text', text: JSON.stringify({ error, code }) }];
  return { jsonrpc: '2.0', id, result: { content, isError: true } };
}

export function errorReply(id: MessageId | null, code: number, message: string): Message {
  return { jsonrpc: '2.0', id, error: { code, message } };
}

export function isRequest(
  message: Message,
): message is Message & { id: MessageId; method: string } {
  return message.method !== undefined && message.id !== undefined;
}

/** A field that a request is routed by. `String` would throw on an object with its own `toString`. */
export function textField(params: Params, name: string): string {
  const value = params[name];
  if (typeof value === 'string') return value;
  throw new Failure('invalid_arguments', `${name} must be a string.`);
}
