import type { Message } from '../mcp/json-rpc.ts';

const replayPrefix = 'deckhand-replay-';

interface InitializeResult {
  capabilities?: Record<string, { listChanged?: boolean }>;
}

/** Records the client's initialization and subscriptions, to replay them to the next host. */
export class Handshake {
  #initialize: Message | undefined;
  #initialized: Message | undefined;
  /** The log level, and each subscription by its URI. */
  readonly #subscriptions = new Map<unknown, Message>();

  get isDone(): boolean {
    return this.#initialized !== undefined;
  }

  record(message: Message): void {
    const { method, params } = message;
    if (method === 'initialize') this.#initialize = message;
    else if (method === 'notifications/initialized') this.#initialized = message;
    else if (method === 'logging/setLevel') this.#subscriptions.set(method, message);
    else if (method === 'resources/subscribe') this.#subscriptions.set(params?.['uri'], message);
    else if (method === 'resources/unsubscribe') this.#subscriptions.delete(params?.['uri']);
  }

  replay(withInitialize: boolean): Message[] {
    const opening = withInitialize ? this.#initialize : undefined;
    return [opening, this.#initialized, ...this.#subscriptions.values()]
      .filter((message) => message !== undefined)
      .map((message, index) =>
        message.id === undefined ? message : { ...message, id: replayPrefix + index },
      );
  }

  /** Swallows the reply to a replayed request, and returns the notifications to send instead. */
  takeReply({ id, result }: Message): Message[] | undefined {
    if (typeof id !== 'string' || !id.startsWith(replayPrefix)) return undefined;
    return Object.entries((result as InitializeResult | undefined)?.capabilities ?? {})
      .filter(([, capability]) => capability.listChanged)
      .map(([kind]) => ({ jsonrpc: '2.0', method: `notifications/${kind}/list_changed` }));
  }
}
