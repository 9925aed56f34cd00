import type { ScreenshotAccess } from '../../contract/control/commands.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import { hourMs } from '../../platform/units.ts';
import type { HostEvents } from '../access/events.ts';
import type { Database } from '../store/database.ts';

const answerTimeoutMs = 20_000;
const maxRequests = 5;

/** Which clients may see the screen. A request outlasts its call, so a late answer still counts. */
export class ScreenshotGrants {
  readonly #database: Database;
  readonly #events: HostEvents;
  readonly #requests = new Map<string, PromiseWithResolvers<void> & { expiry: NodeJS.Timeout }>();

  constructor(database: Database, events: HostEvents) {
    this.#database = database;
    this.#events = events;
  }

  list(): ScreenshotAccess[] {
    const sql = 'SELECT client, state FROM screenshot_answers ORDER BY client';
    const requested = [...this.#requests.keys()].map((client) => ({
      client,
      state: 'requested' as const,
    }));
    return [...requested, ...this.#database.sql<ScreenshotAccess>(sql).all()];
  }

  /** Asks the person if need be. */
  async require(client: string, signal: AbortSignal): Promise<void> {
    if (!this.#stateOf(client) && this.#requests.size < maxRequests) {
      const expiry = setTimeout(() => this.#closeRequest(client), hourMs).unref();
      this.#requests.set(client, { ...Promise.withResolvers(), expiry });
      this.#events.emit('requests');
    }
    const request = this.#requests.get(client);
    if (request) await waitAtMost(request.promise, answerTimeoutMs, signal);
    this.confirm(client);
  }

  confirm(client: string): void {
    const state = this.#stateOf(client);
    if (state === 'granted') return;
    throw new Failure(
      'approval_required',
      state === 'refused'
        ? `The user refused screenshots for ${client}. Do not ask again.`
        : `Screenshots need a grant of their own. Ask the user to allow them for ${client} in Deckhand's tray.`,
    );
  }

  answer(client: string, state: 'granted' | 'refused'): void {
    this.#database.sql('REPLACE INTO screenshot_answers VALUES (?, ?)').run(client, state);
    this.#closeRequest(client);
  }

  forget(client: string): void {
    this.#database.sql('DELETE FROM screenshot_answers WHERE client = ?').run(client);
    this.#closeRequest(client);
  }

  #stateOf(client: string): ScreenshotAccess['state'] | undefined {
    return this.list().find((each) => each.client === client)?.state;
  }

  #closeRequest(client: string): void {
    const request = this.#requests.get(client);
    this.#requests.delete(client);
    clearTimeout(request?.expiry);
    request?.resolve();
    this.#events.emit('requests');
  }
}
