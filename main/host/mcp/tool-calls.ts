import { Failure } from '../../core/failure.ts';
import type { Reply } from '../../core/mounts/session/peer.ts';
import {
  errorReply,
  failureReply,
  type Message,
  type MessageId,
  rpcCodes,
} from '../../link/messages.ts';
import type { ClientFacts, Connection } from '../connection.ts';

const progressEveryMs = 2000;

/**
 * Answers `tools/call`, and what else goes to mounted servers. The SDK's dispatch would parse each
 * request and result several times over, which costs more than a small read does.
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
    const { name, _meta: meta } = params;
    if (typeof name !== 'string')
      return this.#send(errorReply(id, rpcCodes.params, 'A tool call needs a name.'));
    const controller = this.#begin(id);
    if (!controller) return;
    // A mounted server reports its own progress.
    const progress = this.#connection.isBuiltIn(name)
      ? this.#reportProgress((meta as { progressToken?: unknown } | null)?.progressToken)
      : undefined;
    const reply = await this.#connection.callTool(client, params, controller);
    clearInterval(progress);
    this.#finish(id, reply);
  }

  async forward(
    client: ClientFacts,
    id: MessageId,
    method: string,
    params: Message['params'] = {},
  ): Promise<void> {
    const controller = this.#begin(id);
    if (!controller) return;
    const reply = await this.#connection.forward(client, method, params, controller);
    this.#finish(
      id,
      reply instanceof Failure ? failureReply(id, method, reply.code, reply.message) : reply,
    );
  }

  cancel(id: MessageId): void {
    this.#open.get(id)?.abort(new Failure('cancelled', 'The call was cancelled.'));
    this.#open.delete(id);
  }

  cancelAll(): void {
    for (const id of this.#open.keys()) this.cancel(id);
  }

  #begin(id: MessageId): AbortController | undefined {
    if (this.#open.has(id)) {
      this.#send(errorReply(id, rpcCodes.params, 'A request needs an id of its own.'));
      return undefined;
    }
    const controller = new AbortController();
    this.#open.set(id, controller);
    return controller;
  }

  /** A cancelled request gets no reply. */
  #finish(id: MessageId, reply: Reply): void {
    if (this.#open.delete(id)) this.#send({ jsonrpc: '2.0', id, ...reply });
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
