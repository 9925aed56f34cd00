import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { JobSummary } from '../../../contract/control/jobs.ts';
import { Failure } from '../../../platform/errors.ts';
import { isInside } from '../../../platform/paths.ts';
import { clipAround } from '../../../platform/strings.ts';
import type { Access } from '../../access/access.ts';
import type { Caller } from '../../access/caller.ts';
import type { HostEvents } from '../../access/events.ts';
import type { CommandRecorder } from '../../recording/command-recorder.ts';
import type { Recorder } from '../../recording/recorder.ts';
import type { Launcher, LaunchRequest } from '../launcher.ts';
import type { Networks } from '../network/networks.ts';
import { killTrees } from '../process/kill-trees.ts';
import { isStillAuthorized } from '../sandbox/bounds.ts';
import type { Confinement } from '../sandbox/confinement.ts';
import { explainSandboxError } from '../sandbox/explain-error.ts';
import { sandboxFacts, type SandboxReport } from '../sandbox/report.ts';
import { removeStandIns } from '../sandbox/stand-ins.ts';
import { jobFiles, publish } from './job-files.ts';
import type { JobStore } from './job-store.ts';
import { Job, type JobRecord } from './job.ts';
import type { StartedJob } from './protocol.ts';
import { startSupervisor } from './start-supervisor.ts';

const killsAtOnce = 4;
const killPauseMs = 30;
const maxEndedKept = 20;

interface JobsDependencies {
  stateFolder: string;
  folder: string;
  supervisorScript: string;
  store: JobStore;
  launcher: Launcher;
  access: Access;
  commands: CommandRecorder;
  recorder: Recorder;
  networks: Networks;
  events: HostEvents;
}

type JobLabel = Pick<JobRecord, 'name' | 'command' | 'shell' | 'pty'>;

/** All jobs, whichever host started them. A `caller` sees those that its present access covers. */
export class Jobs {
  readonly #deps: JobsDependencies;
  readonly #running = new Map<string, Job>();
  /** Those of the latest jobs that have ended, for their status. */
  readonly #ended = new Map<string, Job>();
  #revoking: Promise<unknown> = Promise.resolve();

  constructor(deps: JobsDependencies) {
    this.#deps = deps;
    deps.events.on('roots', () => this.#killRevoked());
  }

  /** Finds the jobs that earlier hosts left running. */
  async open(): Promise<void> {
    this.#deps.store.recover(this.#deps.folder);
    const jobs = this.#deps.store.running().map((record) => this.#follow(record));
    await Promise.all(jobs.map((job) => job.attach()));
    this.#killRevoked();
  }

  /** Puts their sandboxes under guard again. */
  async resumeSandboxes(): Promise<void> {
    const { launcher, stateFolder } = this.#deps;
    const inherited = this.running.filter(({ record }) => record.bounds);
    const old = inherited.filter(({ record }) => !record.sandboxId);
    void Promise.all([launcher.orphansKilled, ...old.map((job) => job.ended)])
      .then(() => killTrees(old.map(({ record }) => ({ mark: record.mark }))))
      .then(() => removeStandIns(stateFolder));
    const resumed = await launcher.sandbox.resume(
      launcher.orphansKilled,
      inherited.flatMap(
        ({ record: { sandboxId: id, starter: caller, bounds, cwd, command, mark, root } }) =>
          id && bounds
            ? {
                id,
                options: { caller, bounds, cwd, command, isCommand: false },
                tree: { mark, root },
              }
            : [],
      ),
    );
    for (const job of inherited)
      this.#guard(
        job,
        resumed.find(({ id }) => id === job.record.sandboxId),
      );
  }

  async start(request: LaunchRequest, label: JobLabel, signal: AbortSignal): Promise<Job> {
    const { launcher, supervisorScript, store } = this.#deps;
    const { caller, level, bounds, cwd } = request;
    await this.#deps.commands.prepare(caller, signal);
    signal.throwIfAborted();
    const mark = randomUUID();
    const id = mark.slice(0, 8);
    const folder = this.#folderOf(id);
    const { program, confinement, attach } = await launcher.confine(request);
    const spec = { program, folder, mark, isTerminal: label.pty };
    const keep = (started: StartedJob): Job => {
      const starter = { ...caller, environment: {} };
      const record = {
        id,
        ...label,
        cwd,
        starter,
        level,
        bounds,
        mark,
        sandboxId: confinement?.id,
        ...started,
      };
      store.save(record);
      publish(jobFiles(folder, label.pty).record, record);
      return this.#follow(record);
    };
    const job = await mkdir(folder, { recursive: true })
      .then(() => startSupervisor(supervisorScript, spec, keep))
      .catch(async (error: unknown) => {
        if (confinement) await launcher.release(confinement, { mark });
        await this.#remove(id);
        throw error;
      });
    attach?.({ mark, root: job.record.root });
    this.#guard(job, confinement);
    this.#deps.commands.jobStarted({ caller, tool: 'job_start', command: label.command, cwd }, id);
    this.#deps.events.emit('jobs');
    await job.attach();
    this.#killRevoked();
    return job;
  }

  /**
   * They share each scan of the processes, where each supervisor would make its own. They go a few
   * at a time, because hundreds of supervisors that end at once leave the host no CPU.
   */
  async killAll(jobs: Job[], killedBy: string): Promise<void> {
    const kills: Promise<unknown>[] = [];
    for (const job of jobs) job.isBeingKilled = true;
    for (let start = 0; start < jobs.length; start += killsAtOnce) {
      if (start > 0) await delay(killPauseMs);
      const some = jobs.slice(start, start + killsAtOnce).filter((job) => job.isRunning);
      const exitedAt = Date.now();
      kills.push(
        ...some.map((job) => job.kill(killedBy, true)),
        killTrees(some.map(({ record: { mark, root } }) => ({ mark, root, exitedAt }))),
      );
    }
    await Promise.all(kills);
  }

  get running(): Job[] {
    return [...this.#running.values()].filter((job) => job.isRunning);
  }

  find(id: string, caller?: Caller): Job | undefined {
    const record = this.#running.get(id)?.record ?? this.#deps.store.byId(id);
    return record && this.#reaches(caller, record) ? this.#jobOf(record) : undefined;
  }

  /** By its id, or else by its name. */
  get(id: string, caller?: Caller): Job {
    const job = this.find(id, caller) ?? this.#named(id, caller);
    if (job) return job;
    const where = caller ? ' in the folders where this connection may run commands' : '';
    throw new Failure(
      'not_found',
      `There is no job "${id}"${where}. List the jobs to see their ids.`,
    );
  }

  /** Of those in the caller's own project if it has any: the one that runs, or else the newest. */
  #named(name: string, caller: Caller | undefined): Job | undefined {
    const all = this.list(caller).filter(({ summary }) => summary.name === name);
    const own = all.filter(({ record }) => caller?.project && isInside(caller.project, record.cwd));
    const named = own.length > 0 ? own : all;
    const running = named.filter(({ summary }) => summary.running);
    if (running.length < 2) return running[0] ?? named[0];
    const ids = running.map(({ record }) => record.id).join(', ');
    throw new Failure(
      'invalid_arguments',
      `Several running jobs are named "${name}". Give one of their ids: ${ids}.`,
    );
  }

  /** Newest first. */
  list(caller?: Caller): Job[] {
    const records = this.#deps.store.all().filter((record) => this.#reaches(caller, record));
    return records.map((record) => this.#jobOf(record));
  }

  summarize({ summary, confinement }: Job): JobSummary {
    const ports =
      confinement && summary.running
        ? this.#deps.networks.portsOf(confinement.holder.scope, summary.pid)
        : [];
    return { ...summary, ports };
  }

  /** Also makes sure that the ports which it has opened so far can be reached. */
  async report(job: Job, output: string): Promise<SandboxReport> {
    const { confinement, record, released } = job;
    const hasFailed = Boolean(record.ending?.exitCode) && !record.ending?.killedBy;
    if (!confinement)
      return record.bounds ? { sandbox: explainSandboxError({ text: output, hasFailed }) } : {};
    await (job.isRunning ? this.#deps.networks.settle(confinement.holder.scope) : released);
    return this.#deps.launcher.sandbox.report(confinement, { output, hasFailed });
  }

  isLogFor(caller: Caller, filePath: string): boolean {
    const id = path.basename(path.dirname(filePath));
    return path.dirname(filePath) === this.#folderOf(id) && this.find(id, caller) !== undefined;
  }

  async expire(before: number): Promise<void> {
    const ids = this.#deps.store.expire(before);
    if (ids.length > 0) this.#deps.events.emit('jobs');
    for (const id of ids) await this.#remove(id);
  }

  /** Removes the finished jobs in a folder, with their logs. */
  async forget(folder: string): Promise<void> {
    for (const { id, cwd, ending } of this.#deps.store.all()) {
      if (!ending || !isInside(folder, cwd)) continue;
      this.#deps.store.delete(id);
      await this.#remove(id);
    }
    this.#deps.events.emit('jobs');
  }

  async close(): Promise<void> {
    await this.#revoking;
    for (const job of this.#running.values()) job.detach();
    this.#running.clear();
  }

  #follow(record: JobRecord): Job {
    const job = this.#jobOf(record);
    this.#running.set(record.id, job);
    const { recorder } = this.#deps;
    const named = {
      caller: record.starter,
      cwd: record.cwd,
      name: clipAround(record.name || record.command, 0, 60),
    };
    recorder.jobs.add(named);
    recorder.openSoon();
    // What it wrote last is recorded while it is still named.
    void job.ended.then(() => recorder.flushQuiet()).then(() => recorder.jobs.delete(named));
    // Deferred so that waiters are answered first. Until then the exit marker holds the outcome.
    void job.ended.then(() => setImmediate(() => this.#retire(job)));
    return job;
  }

  /** A job's end is reported just before its last processes exit, and those must stay confined. */
  #guard(job: Job, confinement: Confinement | undefined): void {
    job.confinement = confinement;
    job.released =
      confinement &&
      job.ended.then(() => this.#deps.launcher.release(confinement, { mark: job.record.mark }));
  }

  #retire(job: Job): void {
    if (!this.#running.has(job.record.id)) return;
    try {
      this.#deps.store.save(job.record);
      this.#running.delete(job.record.id);
      if (job.confinement) this.#ended.set(job.record.id, job);
      const [oldest = ''] = this.#ended.keys();
      if (this.#ended.size > maxEndedKept) this.#ended.delete(oldest);
    } catch (error) {
      console.error('Cannot store the end of a job:', error);
    }
    this.#recordEnd(job);
  }

  #recordEnd({ summary, record, confinement }: Job): void {
    const { id, startedAt, endedAt, exitCode, killedBy } = summary;
    const failure = killedBy
      ? { error: `It was killed by ${killedBy}.`, code: 'killed' }
      : undefined;
    const status = killedBy ? 'killed' : exitCode === 0 ? 'completed' : 'failed';
    this.#deps.commands.jobEnded(id, {
      status,
      exitCode,
      elapsedMs: endedAt && endedAt - startedAt,
      failure,
      ...sandboxFacts(record, confinement),
    });
    this.#deps.events.emit('jobs');
  }

  #killRevoked(): void {
    const revoked = this.running.filter(({ record, isBeingKilled }) => {
      const isAuthorized = isStillAuthorized(this.#deps.access, record.starter, record);
      // The user has not revoked it, and gets to approve its folder again or to kill it.
      record.isRecovered &&= !isAuthorized;
      return !isAuthorized && !record.isRecovered && !isBeingKilled;
    });
    if (revoked.length > 0)
      this.#revoking = Promise.all([this.#revoking, this.killAll(revoked, 'revoked access')]);
  }

  #reaches(caller: Caller | undefined, { cwd, level }: JobRecord): boolean {
    return !caller || this.#deps.access.hasLevel(caller, cwd, level);
  }

  #jobOf(record: JobRecord): Job {
    return (
      this.#running.get(record.id) ??
      this.#ended.get(record.id) ??
      new Job(record, this.#folderOf(record.id))
    );
  }

  #folderOf(id: string): string {
    return path.join(this.#deps.folder, id);
  }

  #remove(id: string): Promise<void> {
    return rm(this.#folderOf(id), { recursive: true, force: true, maxRetries: 5 });
  }
}

export function runningFirst(jobs: Job[]): Job[] {
  return jobs.toSorted((left, right) => Number(right.isRunning) - Number(left.isRunning));
}
