import { untilAborted } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import type { Params, Reply } from '../json-rpc.ts';
import { Peer, type PeerHandlers } from '../peer.ts';
import type { Listing, ListKind } from './listings.ts';
import type { StatelessSession } from './stateless-session.ts';
import type { OpenTransport, ServerTransport } from './transport.ts';

export interface SessionEvents extends Omit<PeerHandlers, 'send'> {
  onLog(text: string): void;
  onEnd(cause: Failure): void;
}

export interface ServerInfo {
  capabilities?: Params | undefined;
  instructions?: string | undefined;
}

/** One run of a server, from its start or connection to its end, in whichever revision it speaks. */
export class Session {
  info: ServerInfo = {};
  readonly #peer: Peer;
  readonly #events: SessionEvents;
  readonly #ending = new AbortController();
  readonly #ended = Promise.withResolvers<void>();
  #stateless: StatelessSession | undefined;
  #transport: ServerTransport | undefined;
  #closed: Promise<void> | undefined;

  constructor(events: SessionEvents) {
    this.#events = events;
    this.#peer = new Peer({ ...events, send: (message) => this.#transport?.send(message) });
  }

  /** Aborts when the session ends. */
  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  /** `initializeParams` is the client's own `initialize`, so the server offers what it would offer directly. */
  async open(openTransport: OpenTransport, initializeParams: Params): Promise<void> {
    const transport = (this.#transport = await openTransport({
      onMessage: (message) => void (this.#stateless ?? this.#peer).take(message),
      onLog: (text) => this.#events.onLog(text),
      onLost: (cause) => this.end(cause),
      signal: this.signal,
    }));
    // A program is greeted first, because older ones may ignore a probe or die of it.
    if (transport.kind === 'http' && (await this.#tryStateless(transport, initializeParams)))
      return;
    const greet = (): Promise<Reply> =>
      this.#peer.request('initialize', initializeParams, this.signal);
    const { result, error } = await greet().catch(async (failure: Failure) => {
      if (failure.code !== 'bad_reply' || transport.kind !== 'http') throw failure;
      await transport.fallBack?.().catch((second: Failure) => {
        throw second.code === 'sign_in_required' ? second : failure;
      });
      return greet();
    });
    if (
      error &&
      transport.kind === 'stdio' &&
      (await this.#tryStateless(transport, initializeParams))
    )
      return;
    if (error) throw new Failure('unavailable', `It refused to start a session: ${error.message}`);
    const { protocolVersion, capabilities, instructions } = result as ServerInfo & {
      protocolVersion?: string;
    };
    this.info = { capabilities, instructions };
    if (protocolVersion) transport.setProtocolVersion?.(protocolVersion);
    await this.#peer.notify('notifications/initialized');
  }

  request(method: string, params: Params | undefined, signal: AbortSignal): Promise<Reply> {
    return (
      this.#stateless?.request(method, params, AbortSignal.any([signal, this.signal])) ??
      this.#peer.request(method, params, signal)
    );
  }

  /** A stateless server takes no notifications. */
  notify(method: string, params: Params | undefined): void {
    if (!this.#stateless) void this.#peer.notify(method, params);
  }

  async #tryStateless(transport: ServerTransport, initializeParams: Params): Promise<boolean> {
    const stateless = await import('./stateless-session.ts');
    this.#stateless = new stateless.StatelessSession(transport, initializeParams, this.#events);
    try {
      this.info = await untilAborted(this.#stateless.open(), this.signal);
      return true;
    } catch (error) {
      this.#stateless = undefined;
      if (error instanceof Failure) throw error;
      return false;
    }
  }

  async list(kind: ListKind, signal = this.signal): Promise<Listing[]> {
    if (!this.info.capabilities?.[kind === 'resourceTemplates' ? 'resources' : kind]) return [];
    const { readList } = await import('./listings.ts');
    return readList(
      kind,
      (method, params) => this.request(method, params, signal),
      (text) => this.#events.onLog(text),
    );
  }

  /** Fails whatever is in flight. The first cause counts. */
  end(cause: Failure): void {
    if (this.signal.aborted) return;
    this.#peer.close(cause);
    this.#ending.abort(cause);
    this.#stateless?.close();
    this.#events.onEnd(cause);
    this.#ended.resolve();
    // At once, because `open` may be waiting for a reply.
    this.#closed = this.#transport?.close();
  }

  /** After `open` has settled: resolves once the session has ended and nothing of it is left. */
  async finished(): Promise<void> {
    await this.#ended.promise;
    await (this.#closed ??= this.#transport?.close());
  }
}
