import { isDeepStrictEqual } from 'node:util';
import type { Listing, ListKind } from '../../mcp/client/listings.ts';
import type { Session } from '../../mcp/client/session.ts';
import { toFailure } from '../../platform/errors.ts';
import type { ServerLog } from './server-log.ts';
import type { Lists } from './server-memory.ts';

export const listTimeoutMs = 5000;

/** What one server offers, kept up to date. It stays listed while the server is not running. */
export class ServerLists {
  known: Lists;
  /** Set until the tools have caught up with a change that the server announced. */
  refreshing: Promise<void> | undefined;
  readonly #log: ServerLog;
  readonly #onChange: (kind: ListKind) => void;
  #session: Session | undefined;
  #isStale = false;

  constructor(remembered: Lists | undefined, log: ServerLog, onChange: (kind: ListKind) => void) {
    this.known = remembered ?? { info: {} };
    this.#log = log;
    this.#onChange = onChange;
  }

  get tools(): Listing[] {
    return this.known.tools ?? [];
  }

  offers(capability: string): boolean {
    return Boolean(this.known.info.capabilities?.[capability]);
  }

  async follow(session: Session): Promise<void> {
    this.#session = undefined;
    this.#isStale = false;
    this.known = { ...this.known, tools: await session.list('tools'), info: session.info };
    this.#session = session;
    if (this.#isStale) this.refreshTools();
  }

  /** However many changes are announced, one request is open at a time. */
  refreshTools(): void {
    this.#isStale = true;
    if (!this.#session || this.refreshing) return;
    this.#isStale = false;
    this.refreshing = this.read('tools', this.#session.signal).then(() => {
      this.refreshing = undefined;
      if (this.#isStale) this.refreshTools();
    });
  }

  /** Asks the server if it runs. One that cannot list in time does not hold up the others. */
  async read(kind: ListKind, signal: AbortSignal): Promise<Listing[]> {
    const session = this.#session;
    if (!session || session.signal.aborted) return this.known[kind] ?? [];
    try {
      const listings = await session.list(kind, signal);
      const hasChanged = !isDeepStrictEqual(listings, this.known[kind] ?? []);
      this.known[kind] = listings;
      if (hasChanged) this.#onChange(kind);
      return listings;
    } catch (error) {
      if (!session.signal.aborted)
        this.#log.note(`No ${kind} were listed. ${toFailure(error).message}`);
      return [];
    }
  }
}
