import type { ScreenshotAccess } from '../../contract/control/screenshots.ts';
import { Failure } from '../../platform/errors.ts';
import { scopeOf, type Caller } from '../access/caller.ts';
import type { HostEvents } from '../access/events.ts';
import type { Question, Requests } from '../access/requests.ts';
import type { Database } from '../store/database.ts';

/** Which clients may see the screen. */
export class ScreenshotGrants {
  readonly #database: Database;
  readonly #events: HostEvents;
  readonly #requests: Requests;

  constructor(database: Database, events: HostEvents, requests: Requests) {
    this.#database = database;
    this.#events = events;
    this.#requests = requests;
  }

  list(): ScreenshotAccess[] {
    return this.#database
      .sql<ScreenshotAccess>('SELECT client, state FROM screenshot_answers ORDER BY client')
      .all();
  }

  /** Asks the user if need be. `subject` is what the agent wants to see. */
  async require(caller: Caller, subject: string, signal: AbortSignal): Promise<void> {
    const { client } = caller;
    const question: Question = {
      key: `screenshot ${client}`,
      details: { kind: 'screenshot', client, scope: scopeOf(caller), purpose: `see ${subject}` },
      plan: () => ({
        effects: [`${client} can see every window on every display, until you revoke it.`],
        warnings: [],
        apply: () => this.#store(client, 'granted'),
      }),
      refuse: () => this.#store(client, 'refused'),
      isSettled: () => this.#stateOf(client) !== undefined,
    };
    const id = question.isSettled() ? undefined : await this.#requests.ask(question, signal);
    if (question.isSettled()) return this.confirm(client);
    const text = `Screenshots need a grant of their own. ${this.#requests.advice(id)}`;
    throw new Failure('approval_required', text);
  }

  confirm(client: string): void {
    const state = this.#stateOf(client);
    if (state === 'granted') return;
    throw new Failure(
      'approval_required',
      state === 'refused'
        ? `The user refused screenshots for ${client}. Do not ask again.`
        : `The user has revoked screenshots for ${client}.`,
    );
  }

  forget(client: string): void {
    this.#database.sql('DELETE FROM screenshot_answers WHERE client = ?').run(client);
    this.#events.emit('requests');
  }

  #store(client: string, state: ScreenshotAccess['state']): void {
    this.#database.sql('REPLACE INTO screenshot_answers VALUES (?, ?)').run(client, state);
  }

  #stateOf(client: string): ScreenshotAccess['state'] | undefined {
    return this.list().find((each) => each.client === client)?.state;
  }
}
