import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';

/** Reads a JSON message from each line, and returns the function that sends one. */
// oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- they name the two ends' protocols
export function talkInJsonLines<Incoming, Outgoing>(
  socket: Socket,
  onMessage: (message: Incoming) => void,
): (message: Outgoing) => void {
  createInterface({ input: socket })
    .on('error', () => socket.destroy())
    .on('line', (line) => {
      try {
        onMessage(JSON.parse(line) as Incoming);
      } catch {
        // The other end died in the middle of a line.
        socket.destroy();
      }
    });
  return (message) => void socket.write(`${JSON.stringify(message)}\n`);
}
