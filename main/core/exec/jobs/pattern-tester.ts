import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { waitAtMost } from '../../../platform/async.ts';
import { Failure } from '../../../platform/errors.ts';

const timeoutMs = 3000;
const source = `
const { parentPort, workerData } = require('node:worker_threads');
parentPort.on('message', (text) => parentPort.postMessage(workerData.test(text)));`;

/** Tries an agent's regex in a thread of its own, where one that backtracks can be stopped. */
export class PatternTester {
  readonly #pattern: RegExp;
  #worker: Worker | undefined;

  constructor(pattern: RegExp) {
    this.#pattern = pattern;
  }

  async test(text: string, signal: AbortSignal): Promise<boolean> {
    if (!this.#worker) {
      this.#worker = new Worker(source, { eval: true, workerData: this.#pattern });
      await once(this.#worker, 'online', { signal });
    }
    const answered = once(this.#worker, 'message') as Promise<[boolean]>;
    this.#worker.postMessage(text, []);
    const answer = await waitAtMost(answered, timeoutMs, signal);
    if (answer) return answer[0];
    throw new Failure(
      'invalid_arguments',
      `wait_for backtracks too much: one test took over ${timeoutMs / 1000} s. Use a simpler regex; the job was left as it is.`,
    );
  }

  close(): void {
    void this.#worker?.terminate();
  }
}
