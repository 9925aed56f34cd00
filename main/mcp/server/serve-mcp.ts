import type { Socket } from 'node:net';
import { isJSONRPCRequest, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import type { LineHandlers } from '../../platform/lines.ts';
import { errorReply, isRequest, rpcCodes, type Message, type MessageId } from '../json-rpc.ts';
import { parseMessages } from '../parse-messages.ts';
import { CallQueue } from './call-queue.ts';
import type { ClientInfo, ConnectionHandler } from './handler.ts';
import { openClientChannel } from './open-client-channel.ts';
import { startSdkServer } from './sdk-server.ts';
import { SocketTransport } from './socket-transport.ts';
import { ToolCalls } from './tool-calls.ts';

const forwardedMethods = /^(prompts|resources|completion|logging|tasks)\//;

/** Speaks MCP for one connection. Nothing is started or asked before `initialize`. */
export function serveMcp(socket: Socket, connection: ConnectionHandler): LineHandlers {
  const transport = new SocketTransport(socket);
  const send = (message: Message): void => transport.write(message);
  const toolCalls = new ToolCalls(connection, send, new CallQueue(socket));
  socket.once('close', () => toolCalls.cancelAll());
  const { peer, channel } = openClientChannel(socket, send, connection);
  let client: ClientInfo | undefined;

  function takeRequest(message: Message & { id: MessageId; method: string }, bytes: number): void {
    const { id, method, params } = message;
    const request = { id, method, params: params ?? {}, bytes };
    if (client && method === 'tools/call') return toolCalls.answer(client, request);
    if (client && connection.mountsServers && forwardedMethods.test(method))
      return toolCalls.forward(client, request);
    if (method === 'ping') return send({ jsonrpc: '2.0', id, result: {} });
    // The SDK would drop it without a word, and the client would wait for ever.
    if (!isJSONRPCRequest(message))
      return send(errorReply(id, rpcCodes.invalidRequest, 'The request is malformed.'));
    if (method === 'initialize') client ??= startSdkServer(transport, connection, params, channel);
    if (client) transport.onmessage?.(message);
    else if (method === 'initialize')
      send(
        errorReply(
          id,
          rpcCodes.invalidParams,
          'initialize needs protocolVersion, capabilities and clientInfo.',
        ),
      );
    else send(errorReply(id, rpcCodes.methodNotFound, 'Method not found: send initialize first.'));
  }

  return parseMessages((message, text) => {
    if (isRequest(message)) return takeRequest(message, text.length);
    if (message.method === 'notifications/cancelled')
      toolCalls.cancel(message.params?.['requestId'] as MessageId);
    const isForServers = peer.take(message) && message.method === undefined;
    if (!isForServers) transport.onmessage?.(message as JSONRPCMessage);
  }, send);
}
