import { Failure } from '../../platform/errors.ts';
import type { Database } from '../store/database.ts';
import type { HostEvents } from './events.ts';

/** "Pause all agents". It is stored, so that a restart does not lift it. */
export class Pause {
  readonly #database: Database;
  readonly #events: HostEvents;
  #reason: string | undefined;

  constructor(database: Database, events: HostEvents) {
    this.#database = database;
    this.#events = events;
    this.#reason = database.sql<{ reason: string }>('SELECT reason FROM pause').get()?.reason;
  }

  get isOn(): boolean {
    return this.#reason !== undefined;
  }

  begin(reason: string): void {
    // Takes effect before it is stored, so that a full disk cannot block a pause.
    this.#reason = reason;
    this.#events.emit('pause');
    this.#database.sql('REPLACE INTO pause VALUES (1, ?)').run(reason);
  }

  end(): void {
    this.#database.sql('DELETE FROM pause').run();
    this.#reason = undefined;
    this.#events.emit('pause');
  }

  /** The error that calls get while paused. */
  get refusal(): Failure | undefined {
    if (this.#reason === undefined) return undefined;
    return new Failure(
      'paused',
      `Deckhand is paused. ${this.#reason} The user can resume it from the tray or with \`deckhand resume\`.`,
    );
  }
}
