import type { Socket } from 'node:net';
import { Failure } from '../../core/failure.ts';
import type { ClientLine } from '../../core/mounts/client-line.ts';
import { Peer } from '../../core/mounts/session/peer.ts';
import { mebibyte } from '../../core/units.ts';
import type { Message } from '../../link/messages.ts';
import type { Connection } from '../connection.ts';

const maxBacklogBytes = 16 * mebibyte;

/** The way from mounted servers to the client. `peer` takes the client's replies and notifications. */
export function openClientLine(
  socket: Socket,
  send: (message: Message) => void,
  connection: Connection,
): { peer: Peer; line: Omit<ClientLine, 'hello'> } {
  const peer = new Peer(
    { send, onNotification: (method, params) => connection.notifyServers(method, params) },
    true,
  );
  socket.once('close', () => peer.close(new Failure('unavailable', 'The client has gone.')));
  return {
    peer,
    line: {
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
