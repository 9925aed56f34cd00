import type { Socket } from 'node:net';
import { z } from 'zod';
import type { Control, ControlMethod } from '../../contract/control.ts';
import { toFailure } from '../../core/failure.ts';
import type { LineHandlers } from '../../link/lines.ts';

const requestSchema = z.object({ id: z.number(), method: z.string(), input: z.unknown() });

export interface ControlReply {
  id: number;
  output?: unknown;
  failure?: { code: string; message: string };
}

/** Answers control requests on a socket, one JSON object to a line. */
export function serveControl(socket: Socket, control: Control): LineHandlers {
  async function answer(line: string): Promise<ControlReply> {
    let id = 0;
    try {
      const request = requestSchema.parse(JSON.parse(line));
      ({ id } = request);
      return { id, output: await control(request.method as ControlMethod, request.input as never) };
    } catch (error) {
      const { code, message } = toFailure(error);
      return { id, failure: { code, message } };
    }
  }
  return {
    onLine: (line) => void answer(line).then((reply) => socket.write(`${JSON.stringify(reply)}\n`)),
    onOversize: () => socket.destroy(),
  };
}
