import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { waitAtMost } from '../../../platform/async.ts';
import { chooseAddress } from '../../../platform/socket-address.ts';
import { jobFiles, publish, type JobExit, type JobFiles } from '../jobs/job-files.ts';
import type { JobSpec, StartedJob, SupervisorCommand, SupervisorEvent } from '../jobs/protocol.ts';
import { talkInJsonLines } from '../process/json-lines.ts';
import { killTrees } from '../process/kill-trees.ts';
import { runOnPipes } from './run-on-pipes.ts';
import type { RunningProgram } from './running-program.ts';

const noticeDelayMs = 8;
/** After the exit, output may still come from children that are about to end too. */
const lingerMs = 200;
const hostKillMs = 8000;
const drainTimeoutMs = 10_000;

/** Runs one job, with or without a host: logs its output, takes commands and records its exit. */
export class Supervisor {
  readonly #spec: JobSpec;
  readonly #files: JobFiles;
  readonly #hosts = new Map<Socket, (event: SupervisorEvent) => void>();
  #running: RunningProgram | undefined;
  #kill: { by: string; done?: Promise<unknown>; isByHost?: true } | undefined;
  #notice: NodeJS.Timeout | undefined;

  constructor(spec: JobSpec) {
    this.#spec = spec;
    this.#files = jobFiles(spec.folder, spec.isTerminal);
  }

  /** `finished` settles when nothing of the job is left. */
  async start(): Promise<{ started: StartedJob; finished: Promise<void> }> {
    const { address, ownFolder } = chooseAddress(this.#spec.folder);
    const server = createServer((socket) => this.#accept(socket));
    await once(server.listen(address), 'listening');
    if (process.platform !== 'win32') {
      process.once('exit', () => rmSync(ownFolder ?? address, { recursive: true, force: true }));
    }
    const run = this.#spec.isTerminal
      ? (await import('./run-on-terminal.ts')).runOnTerminal
      : runOnPipes;
    const running = (this.#running = await run(this.#spec, this.#files, () => {
      this.#notice ??= setTimeout(() => this.#announce(), noticeDelayMs);
    }));
    return {
      started: { root: running.tree.root, seenAt: Date.now(), address },
      finished: this.#finish(running),
    };
  }

  kill(by: string): void {
    const tree = this.#running?.tree;
    if (tree && !tree.exitedAt) this.#kill ??= { by, done: killTrees([tree]) };
  }

  /** The host ends many jobs with one scan of the processes. If it does not, this steps in. */
  #leaveToHost(by: string): void {
    this.#kill ??= { by, isByHost: true };
    setTimeout(() => void (this.#running && killTrees([this.#running.tree])), hostKillMs);
  }

  #accept(socket: Socket): void {
    socket.once('close', () => this.#hosts.delete(socket));
    this.#hosts.set(
      socket,
      talkInJsonLines(socket, (command: SupervisorCommand) => this.#handleCommand(command)),
    );
    if (this.#problem) this.#announce();
  }

  #handleCommand(command: SupervisorCommand): void {
    if ('killedBy' in command)
      return command.isKilledByHost
        ? this.#leaveToHost(command.killedBy)
        : this.kill(command.killedBy);
    if (this.#running?.tree.exitedAt) return;
    try {
      if ('input' in command) this.#running?.terminal?.write(command.input);
      else this.#running?.terminal?.resize(command.columns, command.rows);
    } catch {
      // The terminal has closed, and the job's exit is about to be reported.
    }
  }

  async #finish({ tree, exitCode, drained }: RunningProgram): Promise<void> {
    const code = await exitCode;
    const endedAt = Date.now();
    await this.#kill?.done;
    if (!(await waitAtMost(drained, lingerMs))) {
      if (!this.#kill?.isByHost) await killTrees([tree]);
      await waitAtMost(drained, drainTimeoutMs);
    }
    this.#running?.flush?.();
    const killedBy = this.#kill?.by ?? null;
    const ending = { exitCode: killedBy ? -1 : code, endedAt, killedBy, problem: this.#problem };
    publish(this.#files.exit, ending);
    this.#announce(ending);
    await (this.#kill?.isByHost ? delay(lingerMs) : killTrees([tree]));
  }

  get #problem(): string | undefined {
    return this.#running?.logs.find((log) => log.problem)?.problem;
  }

  #announce(ending?: JobExit): void {
    clearTimeout(this.#notice);
    this.#notice = undefined;
    if (!ending) this.#running?.flush?.();
    // A host with an unread event needs no second one.
    const listening = [...this.#hosts].filter(([host]) => ending || host.writableLength === 0);
    for (const [, send] of listening) send(ending ? { ending } : { problem: this.#problem });
  }
}
