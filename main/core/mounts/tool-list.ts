import type { Listing } from '../../mcp/client/listings.ts';
import type { Session } from '../../mcp/client/session.ts';
import { toFailure } from '../../platform/errors.ts';
import type { ServerLog } from './server-log.ts';

/** One server's tools, kept up to date. They stay listed while it restarts. */
export class ToolList {
  listings: Listing[] = [];
  /** Set until `listings` has caught up with a change that the server announced. */
  refreshing: Promise<void> | undefined;
  readonly #log: ServerLog;
  readonly #onChange: () => void;
  #session: Session | undefined;
  #isStale = false;

  constructor(log: ServerLog, onChange: () => void) {
    this.#log = log;
    this.#onChange = onChange;
  }

  async follow(session: Session): Promise<void> {
    this.#session = undefined;
    await this.#read(session);
    this.#session = session;
    if (this.#isStale) this.refresh();
  }

  /** However many changes are announced, one request is open at a time. */
  refresh(): void {
    this.#isStale = true;
    if (!this.#session || this.refreshing) return;
    this.refreshing = this.#read(this.#session)
      .catch((error: unknown) => this.#log.note(toFailure(error).message))
      .then(() => {
        this.refreshing = undefined;
        this.#onChange();
        if (this.#isStale) this.refresh();
      });
  }

  async #read(session: Session): Promise<void> {
    this.#isStale = false;
    this.listings = await session.list('tools');
  }
}
