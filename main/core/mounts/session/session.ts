import { Failure } from '../../failure.ts';
import type { Destination, Link, LinkEvents } from './link.ts';
import type { Listing, ListKind } from './listings.ts';
import { type Params, Peer, type PeerHandlers } from './peer.ts';
import { openStdioLink, type StdioParts } from './stdio-link.ts';

export interface SessionEvents extends Omit<PeerHandlers, 'send'> {
  onLog(text: string): void;
  onEnd(cause: Failure): void;
}

interface Greeting {
  protocolVersion?: string;
  capabilities?: Params;
  instructions?: string;
}

/** One run of a server, from its start or connection to its end. */
export class Session {
  readonly peer: Peer;
  greeting: Greeting = {};
  readonly #events: SessionEvents;
  readonly #ending = new AbortController();
  readonly #ended = Promise.withResolvers<void>();
  #link: Link | undefined;
  #closed: Promise<void> | undefined;

  constructor(events: SessionEvents) {
    this.#events = events;
    this.peer = new Peer({ ...events, send: (message) => this.#link?.send(message) });
  }

  /** Aborts when the session ends. */
  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  /** `hello` is the client's own `initialize`, so the server offers what it would offer directly. */
  async open(destination: Destination, hello: Params, parts: StdioParts): Promise<void> {
    this.#link = await openLink(destination, parts, {
      onMessage: (message) => this.peer.take(message),
      onLog: (text) => this.#events.onLog(text),
      onLost: (cause) => this.end(cause),
    });
    const { result, error } = await this.peer.request('initialize', hello, this.signal);
    if (error) throw new Failure('unavailable', `It refused to start a session: ${error.message}`);
    this.greeting = result ?? {};
    if (this.greeting.protocolVersion) this.#link.agreeOn?.(this.greeting.protocolVersion);
    await this.peer.notify('notifications/initialized');
  }

  offers(capability: string): boolean {
    return Boolean(this.greeting.capabilities?.[capability]);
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
    this.#closed = this.#link?.close();
  }

  /** After `open` has settled: resolves once the session has ended and nothing of it is left. */
  async finished(): Promise<void> {
    await this.#ended.promise;
    await (this.#closed ??= this.#link?.close());
  }
}

async function openLink(
  destination: Destination,
  parts: StdioParts,
  events: LinkEvents,
): Promise<Link> {
  if ('program' in destination) return openStdioLink(destination.program, parts, events);
  const { openHttpLink } = await import('./http-link.ts');
  return openHttpLink(destination.url, destination.headers, events);
}
