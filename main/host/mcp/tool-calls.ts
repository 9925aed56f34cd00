import { Failure } from '../../core/failure.ts';
import { errorReply, type Message, type MessageId, rpcCodes } from '../../link/messages.ts';
import type { ClientFacts, Connection } from '../connection.ts';

const progressEveryMs = 2000;

/**
 * Answers `tools/call`. The SDK's dispatch would parse each request and result several times over,
 * which costs more than a small read does.
 */
export class ToolCalls {
  readonly #connection: Connection;
  readonly #send: (message: Message) => void;
  readonly #open = new Map<MessageId, AbortController>();

  constructor(connection: Connection, send: (message: Message) => void) {
    this.#connection = connection;
    this.#send = send;
  }

  async answer(client: ClientFacts, id: MessageId, params: Message['params'] = {}): Promise<void> {
    const { name, arguments: args, _meta: meta } = params;
    if (typeof name !== 'string' || this.#open.has(id)) {
      return this.#send(
        errorReply(id, rpcCodes.params, 'A tool call needs a name, and an id of its own.'),
      );
    }
    const controller = new AbortController();
    this.#open.set(id, controller);
    const progress = this.#reportProgress(
      (meta as { progressToken?: unknown } | null)?.progressToken,
    );
    const result = await this.#connection.callTool(client, name, args ?? {}, controller);
    clearInterval(progress);
    // A cancelled request gets no reply.
    if (this.#open.delete(id)) this.#send({ jsonrpc: '2.0', id, result });
  }

  cancel(id: MessageId): void {
    this.#open.get(id)?.abort(new Failure('cancelled', 'The call was cancelled.'));
    this.#open.delete(id);
  }

  cancelAll(): void {
    for (const id of this.#open.keys()) this.cancel(id);
  }

  /** Keeps clients that reset their time-out on progress from giving up on a long call. */
  #reportProgress(progressToken: unknown): NodeJS.Timeout | undefined {
    if (typeof progressToken !== 'string' && typeof progressToken !== 'number') return undefined;
    let progress = 0;
    return setInterval(() => {
      progress += progressEveryMs / 1000;
      this.#send({
        jsonrpc: '2.0',
        method: 'notifications/progress',
        params: { progressToken, progress },
      });
    }, progressEveryMs);
  }
}
