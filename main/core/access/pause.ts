import type { Changes } from '../changes.ts';
import { Failure } from '../failure.ts';
import type { Database } from '../store/database.ts';

/** "Pause all agents". It is stored, so that a restart does not lift it. */
export class Pause {
  readonly #database: Database;
  readonly #changes: Changes;
  #reason: string | undefined;

  constructor(database: Database, changes: Changes) {
    this.#database = database;
    this.#changes = changes;
    this.#reason = database.sql<{ reason: string }>('SELECT reason FROM pause').get()?.reason;
  }

  get isOn(): boolean {
    return this.#reason !== undefined;
  }

  begin(reason: string): void {
    // In force first: a full disk must not stop the person from stopping the agents.
    this.#reason = reason;
    this.#changes.emit('pause');
    this.#database.sql('REPLACE INTO pause VALUES (1, ?)').run(reason);
  }

  end(): void {
    this.#database.sql('DELETE FROM pause').run();
    this.#reason = undefined;
    this.#changes.emit('pause');
  }

  /** What calls are told while the pause lasts. */
  get refusal(): Failure | undefined {
    if (this.#reason === undefined) return undefined;
    return new Failure(
      'paused',
      `Deckhand is paused. ${this.#reason} The user can resume it from the tray or with \`deckhand resume\`.`,
    );
  }
}
