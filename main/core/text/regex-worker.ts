import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { waitAtMost } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';

const timeoutMs = 3000;
const maxMatches = 200_000;
const source = `
const { parentPort, workerData: regex } = require('node:worker_threads');
parentPort.on('message', ({ text, limit }) =>
  parentPort.postMessage(limit ? text.matchAll(regex).take(limit).toArray().map(
    (match) => ({ index: match.index, groups: [...match], named: match.groups }),
  ) : text.search(regex) !== -1));`;

export interface RegexMatch {
  index: number;
  /** The whole match comes first. */
  groups: (string | undefined)[];
  named: Record<string, string | undefined> | undefined;
}

/** Runs an agent's regex in a thread of its own, where one that backtracks can be stopped. */
export class RegexWorker implements Disposable {
  readonly #regex: RegExp;
  #worker: Worker | undefined;

  constructor(regex: RegExp) {
    this.#regex = regex;
  }

  test(text: string, signal: AbortSignal): Promise<boolean> {
    return this.#ask({ text }, signal) as Promise<boolean>;
  }

  /** The regex must be global. */
  async matches(text: string, signal: AbortSignal): Promise<RegexMatch[]> {
    const matches = (await this.#ask({ text, limit: maxMatches + 1 }, signal)) as RegexMatch[];
    if (matches.length <= maxMatches) return matches;
    throw new Failure('too_large', `The regex matches over ${maxMatches} times in one file.`);
  }

  [Symbol.dispose](): void {
    void this.#worker?.terminate();
  }

  async #ask(question: object, signal: AbortSignal): Promise<unknown> {
    if (!this.#worker) {
      this.#worker = new Worker(source, { eval: true, workerData: this.#regex });
      await once(this.#worker, 'online', { signal });
    }
    const answered = once(this.#worker, 'message');
    this.#worker.postMessage(question, []);
    const answer = await waitAtMost(answered, timeoutMs, signal);
    if (answer) return answer[0];
    const text = `The regex backtracks too much: one test took over ${timeoutMs / 1000} s. Use a simpler one.`;
    throw new Failure('invalid_arguments', text);
  }
}
