import { connect, type Socket } from 'node:net';
import { supervisorLoss, type JobSummary } from '../../../contract/control/jobs.ts';
import { waitAtMost } from '../../../platform/async.ts';
import { Failure } from '../../../platform/errors.ts';
import { tryReadJson } from '../../../platform/json.ts';
import type { Caller } from '../../access/caller.ts';
import { talkInJsonLines } from '../process/json-lines.ts';
import { killTrees } from '../process/kill-trees.ts';
import type { Authorization } from '../sandbox/bounds.ts';
import type { Confinement } from '../sandbox/confinement.ts';
import { jobFiles, publish, type JobExit, type JobFiles } from './job-files.ts';
import { JobText } from './job-text.ts';
import type { StartedJob, SupervisorCommand, SupervisorEvent } from './protocol.ts';

const tailBytes = 4000;
const killTimeoutMs = 10_000;

export interface JobRecord
  extends StartedJob, Authorization, Pick<JobSummary, 'id' | 'name' | 'command' | 'shell' | 'pty'> {
  /**
   * The connection that started it, without its environment. Used to check that it is still
   * authorized.
   */
  starter: Caller;
  mark: string;
  /** Unset for a sandbox that 0.1.0 started. */
  sandboxId?: string | undefined;
  /** It outlived a damaged database, and so the approval that it was started under. */
  isRecovered?: boolean;
  ending?: JobExit;
}

/** The host's side of one job. Its supervisor runs it, and reports each change. */
export class Job {
  readonly record: JobRecord;
  readonly files: JobFiles;
  /** Why the logs are not whole, if they are not. */
  problem: string | undefined;
  /** Known to the host that started or resumed it. */
  confinement: Confinement | undefined;
  /** Settles once what it left in its sandbox has been judged. */
  released: Promise<void> | undefined;
  isBeingKilled = false;
  #killedByHost: string | undefined;
  readonly #ended = Promise.withResolvers<true>();
  #changed = Promise.withResolvers<true>();
  #socket: Socket | undefined;
  #send: ((command: SupervisorCommand) => void) | undefined;

  constructor(record: JobRecord, folder: string) {
    this.record = record;
    this.files = jobFiles(folder, record.pty);
    if (record.ending) this.#end(record.ending);
  }

  get isRunning(): boolean {
    return this.record.ending === undefined;
  }

  get ended(): Promise<true> {
    return this.#ended.promise;
  }

  /** Settles at the next output, or at the end. */
  get changed(): Promise<true> {
    return this.#changed.promise;
  }

  get summary(): Omit<JobSummary, 'ports'> {
    const { id, name, command, cwd, shell, pty, starter, root, ending } = this.record;
    const { exitCode = null, killedBy = null, endedAt = null } = ending ?? {};
    const { client } = starter;
    const running = this.isRunning;
    return {
      id,
      name,
      command,
      cwd,
      shell,
      client,
      pty,
      ...root,
      running,
      exitCode,
      killedBy,
      endedAt,
    };
  }

  text(): JobText {
    return new JobText(this.files.combined, this.record.pty ? this.files.screen : undefined);
  }

  outputTail(): string {
    const text = this.text();
    return text.read(text.end - tailBytes, text.end).text;
  }

  /** Resolves once it is known whether the job still runs. */
  async attach(): Promise<void> {
    const socket = (this.#socket = connect(this.record.address));
    this.#send = talkInJsonLines<SupervisorEvent, SupervisorCommand>(
      socket,
      ({ ending, problem }) => {
        this.problem ??= problem;
        if (ending) this.#end(ending);
        else this.#announce();
      },
    );
    socket.once(
      'close',
      () => void (this.#socket && this.isRunning && this.#endWithoutSupervisor()),
    );
    await Promise.race([new Promise((resolve) => socket.once('connect', resolve)), this.ended]);
  }

  detach(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.destroySoon();
  }

  /** Types into the terminal, or resizes it. */
  send(command: SupervisorCommand): void {
    const { id, pty } = this.record;
    if (!this.isRunning) throw new Failure('ended', `The job ${id} has ended.`);
    if (!pty) {
      throw new Failure(
        'unsupported',
        `The job ${id} has no terminal. To type into a job, start it with pty: true.`,
      );
    }
    if (this.#socket) this.#send?.(command);
  }

  /** False if it had ended already. With `isKilledByHost`, the caller signals its processes. */
  async kill(killedBy: string, isKilledByHost = false): Promise<boolean> {
    if (!this.isRunning || !this.#socket) return false;
    this.isBeingKilled = true;
    if (isKilledByHost) this.#killedByHost = killedBy;
    this.#send?.({ killedBy, isKilledByHost });
    if (!(await waitAtMost(this.ended, killTimeoutMs))) await this.#endWithoutSupervisor(killedBy);
    return this.record.ending?.killedBy !== null;
  }

  /**
   * The supervisor is gone. If it left no exit marker, it died, and the job's processes are killed.
   */
  async #endWithoutSupervisor(killedBy = supervisorLoss): Promise<void> {
    const marked = tryReadJson(this.files.exit) as JobExit | undefined;
    if (marked) return this.#end(marked);
    const { mark, root, seenAt } = this.record;
    await killTrees([{ mark, root, exitedAt: seenAt }]);
    const ending = { exitCode: -1, endedAt: Date.now(), killedBy };
    publish(this.files.exit, ending);
    this.#end(ending);
  }

  #end(ending: JobExit): void {
    // The host's signal may reach the job before its message reaches the supervisor.
    const killedBy = ending.killedBy ?? this.#killedByHost;
    this.record.ending ??= killedBy ? { ...ending, exitCode: -1, killedBy } : ending;
    this.problem ??= ending.problem;
    this.#ended.resolve(true);
    this.#announce();
    this.detach();
  }

  #announce(): void {
    this.#changed.resolve(true);
    this.#changed = Promise.withResolvers();
  }
}
