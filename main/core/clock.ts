import { uptime } from 'node:os';

/**
 * The time by which stored things age. The system's clock can be set years off and back again, so
 * it is held against the time that has really passed, and a jump only ever keeps things longer.
 */
export class AgeClock {
  readonly #bootedAt = Date.now() - uptime() * 1000;

  /** The date to put on something new. */
  stamp(): number {
    return Math.max(Date.now(), this.#steady());
  }

  /** What was stamped before this is surely older than `lifeMs`. */
  cutoff(lifeMs: number): number {
    return Math.min(Date.now(), this.#steady()) - lifeMs;
  }

  /** Unlike `performance.now`, the uptime goes on while the computer sleeps. */
  #steady(): number {
    return Math.floor(this.#bootedAt + uptime() * 1000);
  }
}
