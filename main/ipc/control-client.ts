import type { Control } from '../contract/control/control.ts';
import type { ControlResult } from '../contract/control/window.ts';
import { maxReplyBytes } from '../mcp/parse-messages.ts';
import { Failure } from '../platform/errors.ts';
import { splitLines } from '../platform/lines.ts';
import { connectToHost } from './connect.ts';
import type { ListeningHost } from './host-info.ts';

type ControlReply = ControlResult & { id: number };

export interface RemoteControl {
  host: ListeningHost;
  control: Control;
  /** Resolves when the host has finished its writes and let go of the state folder. */
  stopHost(reason: 'stopped' | 'handover'): Promise<void>;
  close(): void;
}

/** The control API of the running host, if there is one. */
export async function connectControl(stateFolder: string): Promise<RemoteControl | undefined> {
  const line = await connectToHost(stateFolder, { kind: 'control' });
  if (!line) return undefined;
  const { socket, host } = line;
  const waiting = new Map<number, (reply: ControlReply) => void>();
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()));
  const onLine = (text: string): void => {
    const reply = JSON.parse(text) as ControlReply;
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
  };
  socket.on('data', splitLines(maxReplyBytes, { onLine, onOversize: () => socket.destroy() }));

  let lastId = 0;
  async function call(method: string, input: unknown): Promise<unknown> {
    const id = (lastId += 1);
    const answered = new Promise<ControlReply>((resolve) => waiting.set(id, resolve));
    socket.write(`${JSON.stringify({ id, method, input })}\n`);
    const reply = await Promise.race([answered, closed]);
    if (!reply) throw new Failure('unavailable', 'Deckhand went away before it answered.');
    if (reply.failure) throw new Failure(reply.failure.code, reply.failure.message);
    return reply.output;
  }

  return {
    host,
    control: call as Control,
    async stopHost(reason) {
      // The socket closes when the host has stopped, even if it was stopping already.
      call('stop', { reason }).catch(() => socket.destroy());
      await closed;
    },
    close: () => socket.destroy(),
  };
}
