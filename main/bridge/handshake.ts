import type { Message } from '../link/messages.ts';

const replayPrefix = 'deckhand-replay-';

interface InitializeResult {
  capabilities?: Record<string, { listChanged?: boolean }>;
}

/** What a client says once and expects to be remembered, kept to be said again to the next host. */
export class Handshake {
  #initialize: Message | undefined;
  #initialized: Message | undefined;
  /** The log level, and each subscription by its URI. */
  readonly #standing = new Map<unknown, Message>();

  get isDone(): boolean {
    return this.#initialized !== undefined;
  }

  note(message: Message): void {
    const { method, params } = message;
    if (method === 'initialize') this.#initialize = message;
    else if (method === 'notifications/initialized') this.#initialized = message;
    else if (method === 'logging/setLevel') this.#standing.set(method, message);
    else if (method === 'resources/subscribe') this.#standing.set(params?.['uri'], message);
    else if (method === 'resources/unsubscribe') this.#standing.delete(params?.['uri']);
  }

  replay(withInitialize: boolean): Message[] {
    const opening = withInitialize ? this.#initialize : undefined;
    return [opening, this.#initialized, ...this.#standing.values()]
      .filter((message) => message !== undefined)
      .map((message, index) =>
        message.id === undefined ? message : { ...message, id: replayPrefix + index },
      );
  }

  /** For the reply to a replayed request, what the client gets in its place. */
  takeReply({ id, result }: Message): Message[] | undefined {
    if (typeof id !== 'string' || !id.startsWith(replayPrefix)) return undefined;
    return Object.entries((result as InitializeResult | undefined)?.capabilities ?? {})
      .filter(([, capability]) => capability.listChanged)
      .map(([kind]) => ({ jsonrpc: '2.0', method: `notifications/${kind}/list_changed` }));
  }
}
