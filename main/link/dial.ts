import { connect, type Socket } from 'node:net';
import { type ListeningNote, readHostNote } from './host-note.ts';
import type { Preamble } from './preamble.ts';

const handshakeLimitMs = 10_000;

export interface HostLine {
  socket: Socket;
  host: ListeningNote;
}

/** Connects to the running host, if there is one. The preamble goes only to a proven host. */
export function dialHost(stateFolder: string, preamble: Preamble): Promise<HostLine | undefined> {
  const host = readHostNote(stateFolder);
  if (host?.state !== 'listening') return Promise.resolve(undefined);

  return new Promise((resolve) => {
    const socket = connect(host.address);
    const giveUp = (): void => void socket.destroy();
    socket.setTimeout(handshakeLimitMs, giveUp);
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
