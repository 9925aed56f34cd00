import { randomUUID } from 'node:crypto';
import { toFailure } from '../platform/errors.ts';
import { rpcCodes, type Message, type MessageId, type Params, type Reply } from './json-rpc.ts';

export interface PeerHandlers {
  /** A rejection means that the message was not delivered. */
  send(message: Message): Promise<void> | void;
  /** Left out where requests are answered elsewhere. */
  onRequest?(method: string, params: Params | undefined, signal: AbortSignal): Promise<Reply>;
  onNotification(method: string, params: Params | undefined): void;
}

/**
 * One end of a JSON-RPC conversation that looks at nothing but ids. The SDK's client would reword
 * errors, drop fields that it does not know, and time calls out, none of which a proxy may do.
 */
export class Peer {
  readonly #handlers: PeerHandlers;
  readonly #sent = new Map<unknown, (outcome: Reply | Error) => void>();
  readonly #received = new Map<unknown, AbortController>();
  readonly #idPrefix: string | undefined;
  #lastId = 0;
  #closedBy: Error | undefined;

  /** `sharesConnection`: others send requests on this connection too, so ids get a random prefix. */
  constructor(handlers: PeerHandlers, sharesConnection = false) {
    this.#handlers = handlers;
    this.#idPrefix = sharesConnection ? randomUUID().slice(0, 8) : undefined;
  }

  /** Resolves with the other end's result or error. Aborting tells it to stop. */
  request(method: string, params: Params | undefined, signal: AbortSignal): Promise<Reply> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (this.#closedBy) throw this.#closedBy;
      this.#lastId += 1;
      const id = this.#idPrefix ? `${this.#idPrefix}-${this.#lastId}` : this.#lastId;
      const settle = (outcome: Reply | Error): void => {
        this.#sent.delete(id);
        signal.removeEventListener('abort', cancel);
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const cancel = (): void => {
        const reason = toFailure(signal.reason);
        settle(reason);
        if (method === 'initialize') return;
        void this.notify('notifications/cancelled', { requestId: id, reason: reason.message });
      };
      this.#sent.set(id, settle);
      this.#handlers.send({ jsonrpc: '2.0', id, method, params })?.catch(settle);
      signal.addEventListener('abort', cancel);
    });
  }

  notify(method: string, params?: Params): Promise<void> {
    return this.#post({ jsonrpc: '2.0', method, params });
  }

  /** False for a reply to something that this peer did not ask. */
  take({ id, method, params, result, error }: Message): boolean {
    if (this.#closedBy) return false;
    if (method === undefined) {
      const settle = this.#sent.get(id);
      settle?.(toReply(result, error));
      return settle !== undefined;
    }
    if (id !== undefined && id !== null) void this.#answer(id, method, params);
    else if (method !== 'notifications/cancelled') this.#handlers.onNotification(method, params);
    else this.#received.get(params?.['requestId'])?.abort();
    return true;
  }

  close(reason: Error): void {
    this.#closedBy ??= reason;
    for (const settle of this.#sent.values()) settle(reason);
    for (const controller of this.#received.values()) controller.abort(reason);
  }

  async #answer(id: MessageId, method: string, params: Params | undefined): Promise<void> {
    const controller = new AbortController();
    this.#received.set(id, controller);
    const reply = await this.#handlers
      .onRequest?.(method, params, controller.signal)
      .catch((error: unknown) => ({
        error: { code: rpcCodes.internalError, message: toFailure(error).message },
      }));
    this.#received.delete(id);
    if (!controller.signal.aborted) await this.#post({ jsonrpc: '2.0', id, ...reply });
  }

  /** Errors are dropped: nobody waits for these, and a broken transport reports itself. */
  async #post(message: Message): Promise<void> {
    if (!this.#closedBy) await this.#handlers.send(message)?.catch(() => undefined);
  }
}

/** Clients drop a malformed reply without a word, and would wait for ever. */
function toReply(result: unknown, error: Reply['error']): Reply {
  if (Number.isInteger(error?.code) && typeof error?.message === 'string') return { error };
  if (!error && typeof result === 'object' && result && !Array.isArray(result)) return { result };
  return { error: { code: rpcCodes.internalError, message: 'The reply was not valid JSON-RPC.' } };
}
