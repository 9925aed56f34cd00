import { connect, type Socket } from 'node:net';
import { readHostInfo, type ListeningHost } from './host-info.ts';
import type { Preamble } from './preamble.ts';

const handshakeTimeoutMs = 10_000;

export interface HostConnection {
  socket: Socket;
  host: ListeningHost;
}

/**
 * Connects to the running host, if there is one. The preamble is sent only once it has shown its
 * token.
 */
export function connectToHost(
  stateFolder: string,
  preamble: Preamble,
): Promise<HostConnection | undefined> {
  const host = readHostInfo(stateFolder);
  if (host?.state !== 'listening') return Promise.resolve(undefined);

  return new Promise((resolve) => {
    const socket = connect(host.address);
    const giveUp = (): void => void socket.destroy();
    socket.setTimeout(handshakeTimeoutMs, giveUp);
    socket.on('error', giveUp);
    socket.once('close', () => resolve(undefined));
    socket.once('data', (answer) => {
      if (answer.toString() !== `${host.hostToken}\n`) return giveUp();
      socket.setTimeout(0);
      socket.write(`${JSON.stringify(preamble)}\n`);
      resolve({ socket, host });
    });
    socket.write(`${host.clientToken}\n`);
  });
}
