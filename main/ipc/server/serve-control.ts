import type { Socket } from 'node:net';
import { z } from 'zod';
import type { Control } from '../../contract/control/control.ts';
import type { LineHandlers } from '../../platform/lines.ts';
import { toControlResult, type Dispatch } from './dispatch.ts';

const requestSchema = z.object({ id: z.number(), method: z.string(), input: z.unknown() });

/** Answers control requests on a socket, one JSON object to a line. */
export function serveControl(socket: Socket, control: Control): LineHandlers {
  async function answer(line: string): Promise<void> {
    let id = 0;
    const answered = await toControlResult(() => {
      const request = requestSchema.parse(JSON.parse(line));
      ({ id } = request);
      return (control as Dispatch)(request.method, request.input);
    });
    socket.write(`${JSON.stringify({ id, ...answered })}\n`);
  }
  return { onLine: (line) => void answer(line), onOversize: () => socket.destroy() };
}
