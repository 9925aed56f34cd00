import { progressOf } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import {
  errorReply,
  failureReply,
  rpcCodes,
  type Message,
  type MessageId,
  type Reply,
} from '../json-rpc.ts';
import type { CallQueue } from './call-queue.ts';
import type { ClientInfo, ConnectionHandler } from './handler.ts';

const progressEveryMs = 2000;

interface Request {
  id: MessageId;
  method: string;
  params: Record<string, unknown>;
  bytes: number;
}

/**
 * Answers `tools/call`, and what else goes to mounted servers. The SDK's dispatch would parse each
 * request and result several times over, which costs more than a small read does.
 */
export class ToolCalls {
  readonly #connection: ConnectionHandler;
  readonly #send: (message: Message) => void;
  readonly #queue: CallQueue;
  readonly #open = new Map<MessageId, AbortController>();

  constructor(connection: ConnectionHandler, send: (message: Message) => void, queue: CallQueue) {
    this.#queue = queue;
    this.#connection = connection;
    this.#send = send;
  }

  answer(client: ClientInfo, request: Request): void {
    const { name, _meta: meta } = request.params;
    if (typeof name !== 'string')
      return this.#send(
        errorReply(request.id, rpcCodes.invalidParams, 'A tool call needs a name.'),
      );
    this.#submit(request, async (controller) => {
      // A mounted server reports its own progress.
      const progress = this.#connection.isBuiltIn(name)
        ? this.#reportProgress(
            (meta as { progressToken?: unknown } | null)?.progressToken,
            controller.signal,
          )
        : undefined;
      const reply = await this.#connection.callTool(client, request.params, controller);
      clearInterval(progress);
      return reply;
    });
  }

  forward(client: ClientInfo, request: Request): void {
    const { id, method, params } = request;
    this.#submit(request, async (controller) => {
      const reply = await this.#connection.forward(client, method, params, controller);
      return reply instanceof Failure ? failureReply(id, method, reply.code, reply.message) : reply;
    });
  }

  cancel(id: MessageId): void {
    this.#open.get(id)?.abort(new Failure('cancelled', 'The call was cancelled.'));
    this.#open.delete(id);
  }

  cancelAll(): void {
    for (const id of this.#open.keys()) this.cancel(id);
  }

  #submit(
    { id, method, bytes }: Request,
    run: (controller: AbortController) => Promise<Reply>,
  ): void {
    if (this.#open.has(id))
      return this.#send(
        errorReply(id, rpcCodes.invalidParams, 'A request needs an id of its own.'),
      );
    const controller = new AbortController();
    this.#open.set(id, controller);
    // A cancelled request gets no reply, even if another has taken its id since.
    const isOpen = (): boolean => this.#open.get(id) === controller;
    const finish = (reply: Reply): void => {
      if (isOpen() && this.#open.delete(id)) this.#send({ jsonrpc: '2.0', id, ...reply });
    };
    const call = async (): Promise<void> => {
      if (isOpen()) finish(await run(controller));
    };
    if (this.#queue.submit(bytes, call)) return;
    const text = 'This connection has too many calls open. Nothing was done; wait for replies.';
    finish(failureReply(id, method, 'too_large', text));
  }

  /** Keeps clients that reset their time-out on progress from giving up on a long call. */
  #reportProgress(progressToken: unknown, signal: AbortSignal): NodeJS.Timeout | undefined {
    if (typeof progressToken !== 'string' && typeof progressToken !== 'number') return undefined;
    let progress = 0;
    return setInterval(() => {
      progress += progressEveryMs / 1000;
      this.#send({
        jsonrpc: '2.0',
        method: 'notifications/progress',
        params: { progressToken, progress, message: progressOf(signal) },
      });
    }, progressEveryMs);
  }
}
