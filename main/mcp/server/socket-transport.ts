import type { Socket } from 'node:net';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { errorReply, rpcCodes, type Message } from '../json-rpc.ts';

/** The SDK's own stream transport ends the connection on a large message, and buffers quadratically. */
export class SocketTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  readonly #socket: Socket;

  constructor(socket: Socket) {
    this.#socket = socket;
    socket.once('close', () => this.onclose?.());
    socket.on('drain', () => socket.resume());
  }

  /** A client that does not read its replies is not read from either. */
  write(message: Message | JSONRPCMessage): void {
    if (this.#socket.writable && !this.#socket.write(lineOf(message))) this.#socket.pause();
  }

  start(): Promise<void> {
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
    return Promise.resolve(this.write(message));
  }

  close(): Promise<void> {
    return Promise.resolve(this.#socket.destroySoon());
  }
}

/** A mounted server can send JSON that is too deep to write again, which must not end the host. */
function lineOf(message: Message | JSONRPCMessage): string {
  try {
    return `${JSON.stringify(message)}\n`;
  } catch {
    const { id = null, method } = message as Message;
    return method
      ? ''
      : lineOf(errorReply(id, rpcCodes.internalError, 'The reply is nested too deeply.'));
  }
}
