import fs from 'node:fs';
import { Worker } from 'node:worker_threads';
import { untilAborted } from './async.ts';
import { Failure } from './errors.ts';
import { remoteMountOf } from './mounts.ts';

// The host reads small files synchronously, so one call into a network folder that hangs would stop
// it for everyone. Before such a call, a thread therefore asks the file system whether it answers.

const freshMs = 5;
const minTimeoutMs = 250;
const maxTimeoutMs = 2000;
const guarded =
  'access appendFile chmod exists link lstat mkdir open readdir readFile readlink rename rm rmdir stat symlink unlink writeFile';
/** Unlike a file's attributes, `statfs` is never answered from a cache. */
const source = `
const { parentPort, workerData: { mount, answered } } = require('node:worker_threads');
parentPort.on('message', () => {
  try { require('node:fs').statfsSync(mount); } catch {}
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
});`;

export class HungMount extends Failure {
  /** Resolves once it answers again. */
  readonly recovered: Promise<unknown>;

  constructor(mount: string, recovered: Promise<unknown>) {
    super('not_responding', `The file system at ${mount} does not answer.`);
    this.recovered = recovered;
  }
}

class Probe {
  readonly #mount: string;
  readonly #answered = new Int32Array(new SharedArrayBuffer(4));
  readonly #worker: Worker;
  #answeredAt = -Infinity;
  #timeoutMs = maxTimeoutMs;
  #hung: HungMount | undefined;

  constructor(mount: string) {
    this.#mount = mount;
    this.#worker = new Worker(source, {
      eval: true,
      workerData: { mount, answered: this.#answered },
    });
    this.#worker.unref();
  }

  /** Waits a moment the first time that it does not answer, and after that not at all. */
  check(): HungMount | undefined {
    if (this.#hung && Atomics.load(this.#answered, 0) === 0) return this.#hung;
    this.#hung = undefined;
    const began = performance.now();
    if (began - this.#answeredAt < freshMs) return undefined;
    Atomics.store(this.#answered, 0, 0);
    this.#worker.postMessage(null, []);
    if (Atomics.wait(this.#answered, 0, 0, this.#timeoutMs) === 'timed-out') {
      this.#timeoutMs = Math.min(maxTimeoutMs, 2 * this.#timeoutMs);
      return (this.#hung = new HungMount(
        this.#mount,
        Promise.resolve(Atomics.waitAsync(this.#answered, 0, 0).value),
      ));
    }
    this.#answeredAt = performance.now();
    // A slow link gets longer.
    this.#timeoutMs = Math.min(maxTimeoutMs, minTimeoutMs + 10 * (this.#answeredAt - began));
    return undefined;
  }
}

const probes = new Map<string, Probe>();

export function findHungMount(filePath: unknown): HungMount | undefined {
  const mount = typeof filePath === 'string' && remoteMountOf(filePath);
  if (!mount) return undefined;
  const probe = probes.get(mount) ?? new Probe(mount);
  probes.set(mount, probe);
  return probe.check();
}

/** From now on, a synchronous call into a file system that does not answer throws instead of waiting. */
export function guardAgainstHungMounts(): void {
  type Calls = Record<string, (...args: unknown[]) => unknown>;
  function guard(calls: Calls, name: string): void {
    const call = calls[name];
    calls[name] = (...args) => {
      const hung = findHungMount(args[0]);
      if (hung && name !== 'existsSync') throw hung;
      return hung ? false : call?.(...args);
    };
  }
  for (const name of guarded.split(' ')) guard(fs as unknown as Calls, `${name}Sync`);
  guard(fs.realpathSync as unknown as Calls, 'native');
}

/** Runs `work` again once the file system that it ran into answers. It must not have changed anything. */
export async function waitingForMounts<Result>(
  work: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof HungMount)) throw error;
      await untilAborted(error.recovered, signal);
    }
  }
}
