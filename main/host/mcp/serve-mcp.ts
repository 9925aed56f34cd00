import type { Socket } from 'node:net';
import { isJSONRPCRequest, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { isRouted } from '../../core/mounts/router.ts';
import type { LineHandlers } from '../../base/lines.ts';
import {
  errorReply,
  isRequest,
  type Message,
  type MessageId,
  parseMessages,
  rpcCodes,
} from '../../link/messages.ts';
import type { ClientFacts, Connection } from '../connection.ts';
import { Admission } from './admission.ts';
import { openClientLine } from './open-client-line.ts';
import { startSdkServer } from './sdk-server.ts';
import { SocketTransport } from './socket-transport.ts';
import { ToolCalls } from './tool-calls.ts';

/** Speaks MCP for one connection. Nothing is started or asked before `initialize`. */
export function serveMcp(socket: Socket, connection: Connection): LineHandlers {
  const transport = new SocketTransport(socket);
  const send = (message: Message): void => transport.write(message);
  const toolCalls = new ToolCalls(connection, send, new Admission(socket));
  socket.once('close', () => toolCalls.cancelAll());
  const { peer, line } = openClientLine(socket, send, connection);
  let client: ClientFacts | undefined;

  function takeRequest(message: Message & { id: MessageId; method: string }, bytes: number): void {
    const { id, method, params } = message;
    const request = { id, method, params: params ?? {}, bytes };
    if (client && method === 'tools/call') return toolCalls.answer(client, request);
    if (client && connection.mountsServers && isRouted(method))
      return toolCalls.forward(client, request);
    if (method === 'ping') return send({ jsonrpc: '2.0', id, result: {} });
    // The SDK would drop it without a word, and the client would wait for ever.
    if (!isJSONRPCRequest(message))
      return send(errorReply(id, rpcCodes.invalid, 'The request is malformed.'));
    if (method === 'initialize') client ??= startSdkServer(transport, connection, params, line);
    if (client) transport.onmessage?.(message);
    else if (method === 'initialize')
      send(
        errorReply(
          id,
          rpcCodes.params,
          'initialize needs protocolVersion, capabilities and clientInfo.',
        ),
      );
    else send(errorReply(id, rpcCodes.noMethod, 'Method not found: send initialize first.'));
  }

  return parseMessages((message, text) => {
    if (isRequest(message)) return takeRequest(message, text.length);
    if (message.method === 'notifications/cancelled')
      toolCalls.cancel(message.params?.['requestId'] as MessageId);
    const isForServers = peer.take(message) && message.method === undefined;
    if (!isForServers) transport.onmessage?.(message as JSONRPCMessage);
  }, send);
}
