import type { Socket } from 'node:net';
import { Failure } from '../../platform/errors.ts';
import { mebibyte } from '../../platform/units.ts';
import type { ClientChannel } from '../client-channel.ts';
import type { Message } from '../json-rpc.ts';
import { Peer } from '../peer.ts';
import type { ConnectionHandler } from './handler.ts';

const maxBacklogBytes = 16 * mebibyte;

/** Lets mounted servers reach the client. `peer` receives the client's replies and notifications. */
export function openClientChannel(
  socket: Socket,
  send: (message: Message) => void,
  connection: ConnectionHandler,
): { peer: Peer; channel: Omit<ClientChannel, 'initializeParams'> } {
  const peer = new Peer(
    { send, onNotification: (method, params) => connection.notifyServers(method, params) },
    true,
  );
  socket.once('close', () => peer.close(new Failure('unavailable', 'The client has gone.')));
  return {
    peer,
    channel: {
      request(method, params, signal) {
        const { refusal } = connection;
        return refusal ? Promise.reject(refusal) : peer.request(method, params, signal);
      },
      notify(method, params) {
        // A chatty server and a client that does not read must not fill the host's memory.
        const isDispensable = /^notifications\/(message|progress)$/.test(method);
        if (isDispensable && socket.writableLength > maxBacklogBytes) return;
        send({ jsonrpc: '2.0', method, params });
      },
    },
  };
}
