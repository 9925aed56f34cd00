import { uptime } from 'node:os';

/**
 * The clock for expiry. It is checked against the uptime, so a jump of the system clock can only
 * delay expiry, never hasten it.
 */
export class AgeClock {
  readonly #bootedAt = Date.now() - uptime() * 1000;

  /** The date to put on something new. */
  stamp(): number {
    return Math.max(Date.now(), this.#steady());
  }

  /** Anything stamped before this is certainly older than `lifeMs`. */
  cutoff(lifeMs: number): number {
    return Math.min(Date.now(), this.#steady()) - lifeMs;
  }

  /** Unlike `performance.now`, the uptime goes on while the computer sleeps. */
  #steady(): number {
    return Math.floor(this.#bootedAt + uptime() * 1000);
  }
}
