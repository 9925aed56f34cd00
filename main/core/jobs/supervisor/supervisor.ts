import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { endTrees } from '../../process/end-trees.ts';
import { chooseAddress } from '../../socket-address.ts';
import { waitAtMost } from '../../wait.ts';
import { type Ending, type JobFiles, jobFiles, publish } from '../job-files.ts';
import { type Accepted, type Assignment, type Order, receive, send } from '../protocol.ts';
import { runOnPipes } from './run-on-pipes.ts';
import type { Running } from './running.ts';

const noticeDelayMs = 8;
/** After the exit, output may still come from children that are about to end too. */
const lingerMs = 200;
const drainLimitMs = 10_000;

/** Minds one job, with or without a host: logs its output, takes orders and notes its end. */
export class Supervisor {
  readonly #assignment: Assignment;
  readonly #files: JobFiles;
  readonly #hosts = new Set<Socket>();
  #running: Running | undefined;
  #kill: { by: string; done: Promise<unknown> } | undefined;
  #notice: NodeJS.Timeout | undefined;

  constructor(assignment: Assignment) {
    this.#assignment = assignment;
    this.#files = jobFiles(assignment.folder, assignment.isTerminal);
  }

  /** `finished` settles when nothing of the job is left. */
  async start(): Promise<{ accepted: Accepted; finished: Promise<void> }> {
    const { address, ownFolder } = chooseAddress(this.#assignment.folder);
    const server = createServer((socket) => this.#accept(socket));
    await once(server.listen(address), 'listening');
    if (process.platform !== 'win32') {
      process.once('exit', () => rmSync(ownFolder ?? address, { recursive: true, force: true }));
    }
    const run = this.#assignment.isTerminal
      ? (await import('./run-on-terminal.ts')).runOnTerminal
      : runOnPipes;
    const running = (this.#running = await run(this.#assignment, this.#files, () => {
      this.#notice ??= setTimeout(() => this.#announce(), noticeDelayMs);
    }));
    return {
      accepted: { root: running.tree.root, seenAt: Date.now(), address },
      finished: this.#finish(running),
    };
  }

  kill(by: string): void {
    const tree = this.#running?.tree;
    if (tree && !tree.exitedAt) this.#kill ??= { by, done: endTrees([tree]) };
  }

  #accept(socket: Socket): void {
    this.#hosts.add(socket.once('close', () => this.#hosts.delete(socket)));
    receive(socket, (order) => this.#obey(order));
    if (this.#problem) this.#announce();
  }

  #obey(order: Order): void {
    if ('killedBy' in order) return this.kill(order.killedBy);
    if (this.#running?.tree.exitedAt) return;
    try {
      if ('input' in order) this.#running?.terminal?.write(order.input);
      else this.#running?.terminal?.resize(order.columns, order.rows);
    } catch {
      // The terminal has closed, and the job's end is about to be told.
    }
  }

  async #finish({ tree, exitCode, drained }: Running): Promise<void> {
    const code = await exitCode;
    const endedAt = Date.now();
    await this.#kill?.done;
    if (!(await waitAtMost(drained, lingerMs))) {
      await endTrees([tree]);
      await waitAtMost(drained, drainLimitMs);
    }
    this.#running?.flush?.();
    const killedBy = this.#kill?.by ?? null;
    const ending = { exitCode: killedBy ? -1 : code, endedAt, killedBy, problem: this.#problem };
    publish(this.#files.exit, ending);
    this.#announce(ending);
    await endTrees([tree]);
  }

  get #problem(): string | undefined {
    return this.#running?.logs.find((log) => log.problem)?.problem;
  }

  #announce(ending?: Ending): void {
    clearTimeout(this.#notice);
    this.#notice = undefined;
    if (!ending) this.#running?.flush?.();
    // One unread notice says as much as many.
    const listening = [...this.#hosts].filter((host) => ending || host.writableLength === 0);
    for (const host of listening) send(host, ending ? { ending } : { problem: this.#problem });
  }
}
