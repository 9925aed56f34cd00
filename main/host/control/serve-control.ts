import type { Socket } from 'node:net';
import { z } from 'zod';
import type { Control } from '../../contract/control.ts';
import type { Answer } from '../../contract/window.ts';
import type { LineHandlers } from '../../base/lines.ts';
import { answerOf } from './answer.ts';
import type { Dispatch } from './control.ts';

const requestSchema = z.object({ id: z.number(), method: z.string(), input: z.unknown() });

export interface ControlReply extends Answer {
  id: number;
}

/** Answers control requests on a socket, one JSON object to a line. */
export function serveControl(socket: Socket, control: Control): LineHandlers {
  async function answer(line: string): Promise<void> {
    let id = 0;
    const answered = await answerOf(() => {
      const request = requestSchema.parse(JSON.parse(line));
      ({ id } = request);
      return (control as Dispatch)(request.method, request.input);
    });
    socket.write(`${JSON.stringify({ id, ...answered })}\n`);
  }
  return { onLine: (line) => void answer(line), onOversize: () => socket.destroy() };
}
