import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Program } from '../process/start-program.ts';
import type { Tree } from '../process/tree.ts';
import type { Ending } from './job-files.ts';

/** Sent to a new supervisor over its IPC channel, so that the environment is never on the disk. */
export interface Assignment {
  program: Program;
  folder: string;
  mark: string;
  isTerminal: boolean;
}

export interface Accepted {
  root: NonNullable<Tree['root']>;
  /** A time at which the root's pid was surely its own. */
  seenAt: number;
  address: string;
}
export type Answer = Accepted | { failure: { code: string; message: string } };

/** From a host to a supervisor, on its socket. A supervisor may be older than its host. */
export type Order = { input: string } | { columns: number; rows: number } | { killedBy: string };

/** From a supervisor to its hosts. An empty one says that there is new output. */
export interface Notice {
  ending?: Ending;
  problem?: string | undefined;
}

export function send(socket: Socket, message: Order | Notice): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

export function receive(socket: Socket, onMessage: (message: Order & Notice) => void): void {
  createInterface({ input: socket })
    .on('error', () => socket.destroy())
    .on('line', (line) => {
      try {
        onMessage(JSON.parse(line) as Order & Notice);
      } catch {
        // The other end died in the middle of a line.
        socket.destroy();
      }
    });
}
