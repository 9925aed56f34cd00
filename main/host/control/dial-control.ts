import type { Control } from '../../contract/control.ts';
import { Failure } from '../../core/failure.ts';
import { dialHost } from '../../link/dial.ts';
import type { ListeningNote } from '../../link/host-note.ts';
import { splitLines } from '../../base/lines.ts';
import { maxReplyBytes } from '../../link/messages.ts';
import type { ControlReply } from './serve-control.ts';

export interface RemoteControl {
  host: ListeningNote;
  control: Control;
  /** Resolves when the host has finished its writes and let go of the state folder. */
  stopHost(reason: 'stopped' | 'handover'): Promise<void>;
  close(): void;
}

/** The control API of the running host, if there is one. */
export async function dialControl(stateFolder: string): Promise<RemoteControl | undefined> {
  const line = await dialHost(stateFolder, { kind: 'control' });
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
      // The line closing is the answer, also when the host was already on its way out.
      call('stop', { reason }).catch(() => socket.destroy());
      await closed;
    },
    close: () => socket.destroy(),
  };
}
