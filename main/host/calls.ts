import { setImmediate as nextTurn } from 'node:timers/promises';
import { waitAtMost } from '../platform/async.ts';
import { Failure, toFailure } from '../platform/errors.ts';
import type { Services } from './wiring/services.ts';

const drainTimeoutMs = 1000;
const busyHoldMs = 1500;

/** Every tool call and proxied request runs through here, so that they can be paused, shown and drained as one. */
export class Calls {
  readonly #services: Services;
  readonly #hasLostState: () => boolean;
  readonly #running = new Map<AbortController, Promise<unknown>>();
  #isStopping = false;
  #busyTimer: NodeJS.Timeout | undefined;

  constructor(services: Services, hasLostState: () => boolean) {
    this.#hasLostState = hasLostState;
    this.#services = services;
    services.events.on('pause', () => {
      const { refusal } = services.pause;
      if (refusal) this.#abortAll(refusal);
    });
  }

  /** Stays true a moment after the last call, so that the tray does not flicker. */
  get isBusy(): boolean {
    return this.#busyTimer !== undefined;
  }

  /** A failure is returned, not thrown. `controller` also aborts on a pause or a stop. */
  async run<Result>(
    controller: AbortController,
    work: () => Promise<Result>,
  ): Promise<Result | Failure> {
    const refusal =
      this.#isStopping || this.#hasLostState() ? stopping() : this.#services.pause.refusal;
    if (refusal) return refusal;
    this.#markBusy();
    const running = work().catch((error: unknown) =>
      toFailure(controller.signal.aborted ? controller.signal.reason : error),
    );
    this.#running.set(controller, running);
    try {
      const result = await running;
      if (result instanceof Failure && result.code === 'store_damaged')
        this.#services.database.markSuspect();
      return result;
    } finally {
      this.#running.delete(controller);
    }
  }

  /** Lets quick calls finish and cancels the rest. A batch that is being applied runs to its end. */
  async drain(): Promise<void> {
    this.#isStopping = true;
    const finished = Promise.all(this.#running.values());
    await waitAtMost(finished, drainTimeoutMs);
    this.#abortAll(stopping());
    await finished;
    await nextTurn();
  }

  #abortAll(reason: Failure): void {
    for (const controller of this.#running.keys()) controller.abort(reason);
  }

  #markBusy(): void {
    if (this.#busyTimer) return void this.#busyTimer.refresh();
    const { events } = this.#services;
    this.#busyTimer = setTimeout(() => {
      if (this.#running.size > 0) return void this.#busyTimer?.refresh();
      this.#busyTimer = undefined;
      events.emit('activity');
    }, busyHoldMs).unref();
    events.emit('activity');
  }
}

function stopping(): Failure {
  return new Failure(
    'stopped',
    'Deckhand is stopping or restarting, and did not finish this call. Try again.',
  );
}
