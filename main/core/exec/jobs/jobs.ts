import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { Failure } from '../../../platform/errors.ts';
import { isInside } from '../../../platform/paths.ts';
import { clipAround } from '../../../platform/strings.ts';
import type { Access } from '../../access/access.ts';
import type { Caller } from '../../access/caller.ts';
import type { HostEvents } from '../../access/events.ts';
import type { CommandRecorder } from '../../recording/command-recorder.ts';
import type { Recorder } from '../../recording/recorder.ts';
import type { Launcher, LaunchRequest } from '../launcher.ts';
import { killTrees } from '../process/kill-trees.ts';
import { isStillAuthorized } from '../sandbox/bounds.ts';
import type { JobStore } from './job-store.ts';
import { Job, type JobRecord } from './job.ts';
import type { StartedJob } from './protocol.ts';
import { startSupervisor } from './start-supervisor.ts';

interface JobsDependencies {
  folder: string;
  supervisorScript: string;
  store: JobStore;
  launcher: Launcher;
  access: Access;
  commands: CommandRecorder;
  recorder: Recorder;
  events: HostEvents;
}

type JobLabel = Pick<JobRecord, 'name' | 'command' | 'shell' | 'pty'>;

/** All jobs, whichever host started them. A `caller` sees those that its present access covers. */
export class Jobs {
  readonly #deps: JobsDependencies;
  readonly #running = new Map<string, Job>();
  readonly #releasing = new Set<Promise<void>>();
  #revoking: Promise<unknown> = Promise.resolve();

  constructor(deps: JobsDependencies) {
    this.#deps = deps;
    deps.events.on('roots', () => this.#killRevoked());
  }

  /** Finds the jobs that earlier hosts left running. */
  async open(): Promise<void> {
    const { store, launcher } = this.#deps;
    const jobs = store.running().map((record) => this.#follow(record));
    await Promise.all(jobs.map((job) => job.attach()));
    const sandboxed = jobs.filter(({ record }) => record.bounds);
    this.#releaseAfter(sandboxed, launcher.sandbox.releaseInherited);
    this.#killRevoked();
  }

  async start(request: LaunchRequest, label: JobLabel, signal: AbortSignal): Promise<Job> {
    const { launcher, supervisorScript, store } = this.#deps;
    const { caller, level, bounds, cwd } = request;
    await this.#deps.commands.prepare(caller, signal);
    signal.throwIfAborted();
    const mark = randomUUID();
    const id = mark.slice(0, 8);
    const folder = this.#folderOf(id);
    const { program, release } = await launcher.confine(request);
    const spec = { program, folder, mark, isTerminal: label.pty };
    const keep = (started: StartedJob): Job => {
      const starter = { ...caller, environment: {} };
      const record = { id, ...label, cwd, starter, level, bounds, mark, ...started };
      store.save(record);
      return this.#follow(record);
    };
    const job = await mkdir(folder, { recursive: true })
      .then(() => startSupervisor(supervisorScript, spec, keep))
      .catch(async (error: unknown) => {
        if (release) await killTrees([{ mark }]).then(release);
        await this.#remove(id);
        throw error;
      });
    if (release) this.#releaseAfter([job], release);
    this.#deps.commands.jobStarted({ caller, tool: 'job_start', command: label.command, cwd }, id);
    this.#deps.events.emit('jobs');
    await job.attach();
    this.#killRevoked();
    return job;
  }

  get running(): Job[] {
    return [...this.#running.values()].filter((job) => job.isRunning);
  }

  find(id: string, caller?: Caller): Job | undefined {
    const record = this.#running.get(id)?.record ?? this.#deps.store.byId(id);
    return record && this.#reaches(caller, record) ? this.#jobOf(record) : undefined;
  }

  get(id: string, caller?: Caller): Job {
    const job = this.find(id, caller);
    if (job) return job;
    const where = caller ? ' in the folders where this connection may run commands' : '';
    throw new Failure(
      'not_found',
      `There is no job "${id}"${where}. List the jobs to see their ids.`,
    );
  }

  /** Newest first. */
  list(caller?: Caller): Job[] {
    const records = this.#deps.store.all().filter((record) => this.#reaches(caller, record));
    return records.map((record) => this.#jobOf(record));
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
    await Promise.all(this.#releasing);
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
  #releaseAfter(jobs: Job[], release: () => void): void {
    const finish = (): void => {
      const trees = jobs.map(({ record }) => ({ mark: record.mark }));
      const releasing: Promise<void> = Promise.all([
        killTrees(trees),
        this.#deps.launcher.orphansKilled,
      ])
        .then(release)
        .catch((error: unknown) => console.error('Cannot clear up after a sandbox:', error))
        .finally(() => this.#releasing.delete(releasing));
      this.#releasing.add(releasing);
    };
    void Promise.all(jobs.map((job) => job.ended)).then(finish);
  }

  #retire(job: Job): void {
    if (!this.#running.has(job.record.id)) return;
    try {
      this.#deps.store.save(job.record);
      this.#running.delete(job.record.id);
    } catch (error) {
      console.error('Cannot store the end of a job:', error);
    }
    this.#recordEnd(job);
  }

  #recordEnd({ summary }: Job): void {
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
    });
    this.#deps.events.emit('jobs');
  }

  #killRevoked(): void {
    const revoked = [...this.#running.values()].filter(
      ({ record }) => !isStillAuthorized(this.#deps.access, record.starter, record),
    );
    const kills = revoked.map((job) => job.kill('revoked access'));
    if (kills.length > 0) this.#revoking = Promise.all([this.#revoking, ...kills]);
  }

  #reaches(caller: Caller | undefined, { cwd, level }: JobRecord): boolean {
    return !caller || this.#deps.access.hasLevel(caller, cwd, level);
  }

  #jobOf(record: JobRecord): Job {
    return this.#running.get(record.id) ?? new Job(record, this.#folderOf(record.id));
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
