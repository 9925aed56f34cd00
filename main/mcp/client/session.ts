import { Failure } from '../../platform/errors.ts';
import type { Params } from '../json-rpc.ts';
import { Peer, type PeerHandlers } from '../peer.ts';
import type { Listing, ListKind } from './listings.ts';
import type { OpenTransport, ServerTransport } from './transport.ts';

export interface SessionEvents extends Omit<PeerHandlers, 'send'> {
  onLog(text: string): void;
  onEnd(cause: Failure): void;
}

interface InitializeResult {
  protocolVersion?: string;
  capabilities?: Params;
  instructions?: string;
}

/** One run of a server, from its start or connection to its end. */
export class Session {
  readonly peer: Peer;
  initializeResult: InitializeResult = {};
  readonly #events: SessionEvents;
  readonly #ending = new AbortController();
  readonly #ended = Promise.withResolvers<void>();
  #transport: ServerTransport | undefined;
  #closed: Promise<void> | undefined;

  constructor(events: SessionEvents) {
    this.#events = events;
    this.peer = new Peer({ ...events, send: (message) => this.#transport?.send(message) });
  }

  /** Aborts when the session ends. */
  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  /** `initializeParams` is the client's own `initialize`, so the server offers what it would offer directly. */
  async open(openTransport: OpenTransport, initializeParams: Params): Promise<void> {
    this.#transport = await openTransport({
      onMessage: (message) => this.peer.take(message),
      onLog: (text) => this.#events.onLog(text),
      onLost: (cause) => this.end(cause),
    });
    const { result, error } = await this.peer.request('initialize', initializeParams, this.signal);
    if (error) throw new Failure('unavailable', `It refused to start a session: ${error.message}`);
    this.initializeResult = result ?? {};
    if (this.initializeResult.protocolVersion)
      this.#transport.setProtocolVersion?.(this.initializeResult.protocolVersion);
    await this.peer.notify('notifications/initialized');
  }

  offers(capability: string): boolean {
    return Boolean(this.initializeResult.capabilities?.[capability]);
  }

  async list(kind: ListKind, signal = this.signal): Promise<Listing[]> {
    if (!this.offers(kind === 'resourceTemplates' ? 'resources' : kind)) return [];
    const { readList } = await import('./listings.ts');
    return readList(
      kind,
      (method, params) => this.peer.request(method, params, signal),
      (text) => this.#events.onLog(text),
    );
  }

  /** Fails whatever is in flight. The first cause counts. */
  end(cause: Failure): void {
    if (this.signal.aborted) return;
    this.peer.close(cause);
    this.#ending.abort(cause);
    this.#events.onEnd(cause);
    this.#ended.resolve();
    // At once, because `open` may be waiting on the line.
    this.#closed = this.#transport?.close();
  }

  /** After `open` has settled: resolves once the session has ended and nothing of it is left. */
  async finished(): Promise<void> {
    await this.#ended.promise;
    await (this.#closed ??= this.#transport?.close());
  }
}
