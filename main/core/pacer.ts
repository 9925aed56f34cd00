import { setImmediate as nextTurn } from 'node:timers/promises';

const sliceMs = 6;

/**
 * Small files are handled synchronously, which is several times faster than the thread pool.
 * A loop of such work breathes between items, so that other clients get their turn.
 */
export class Pacer {
  #sliceEnd = performance.now() + sliceMs;

  get isDue(): boolean {
    return performance.now() >= this.#sliceEnd;
  }

  async breathe(): Promise<void> {
    if (!this.isDue) return;
    await nextTurn();
    this.#sliceEnd = performance.now() + sliceMs;
  }
}
