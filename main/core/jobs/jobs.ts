import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { Access } from '../access/access.ts';
import type { Caller } from '../access/caller.ts';
import type { Changes } from '../changes.ts';
import type { CommandHistory } from '../commands/command-history.ts';
import { Failure } from '../failure.ts';
import type { Launcher, LaunchRequest } from '../process/launch.ts';
import { Job, type JobRecord } from './job.ts';
import type { JobStore } from './job-store.ts';
import { startSupervisor } from './start-supervisor.ts';

interface JobsParts {
  folder: string;
  supervisorScript: string;
  store: JobStore;
  launcher: Launcher;
  access: Access;
  history: CommandHistory;
  changes: Changes;
}

type JobLabel = Pick<JobRecord, 'name' | 'command' | 'shell' | 'pty'>;

/** All jobs, whichever host started them. A `caller` sees those that its present access covers. */
export class Jobs {
  readonly #parts: JobsParts;
  readonly #running = new Map<string, Job>();
  #revoking: Promise<unknown> = Promise.resolve();

  constructor(parts: JobsParts) {
    this.#parts = parts;
    parts.changes.on('roots', () => this.#killRevoked());
  }

  /** Finds the jobs that earlier hosts left running. */
  async open(): Promise<void> {
    await Promise.all(this.#parts.store.running().map((record) => this.#follow(record).attach()));
    this.#killRevoked();
  }

  async start(request: LaunchRequest, label: JobLabel): Promise<Job> {
    const { launcher, supervisorScript, store } = this.#parts;
    const { caller, level, cwd } = request;
    const program = await launcher.prepare(request);
    const mark = randomUUID();
    const id = mark.slice(0, 8);
    const folder = this.#folderOf(id);
    mkdirSync(folder, { recursive: true });
    const assignment = { program, folder, mark, isTerminal: label.pty };
    const job = await startSupervisor(supervisorScript, assignment, (accepted) => {
      const starter = { ...caller, environment: {} };
      const record = { id, ...label, cwd, starter, level, mark, ...accepted };
      store.save(record);
      return this.#follow(record);
    }).catch(async (error: unknown) => {
      await this.#remove(id);
      throw error;
    });
    this.#announce(job);
    await job.attach();
    this.#killRevoked();
    return job;
  }

  find(id: string, caller?: Caller): Job | undefined {
    const record = this.#running.get(id)?.record ?? this.#parts.store.byId(id);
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
    const records = this.#parts.store.all().filter((record) => this.#reaches(caller, record));
    return records.map((record) => this.#jobOf(record));
  }

  isLogFor(caller: Caller, place: string): boolean {
    const id = path.basename(path.dirname(place));
    return path.dirname(place) === this.#folderOf(id) && this.find(id, caller) !== undefined;
  }

  async expire(before: number): Promise<void> {
    const ids = this.#parts.store.expire(before);
    if (ids.length > 0) this.#parts.changes.emit('jobs');
    for (const id of ids) await this.#remove(id);
  }

  async close(): Promise<void> {
    await this.#revoking;
    for (const job of this.#running.values()) job.detach();
    this.#running.clear();
  }

  #follow(record: JobRecord): Job {
    const job = this.#jobOf(record);
    this.#running.set(record.id, job);
    // Whoever waits for the job is answered first. The exit marker has the outcome meanwhile.
    void job.ended.then(() => setImmediate(() => this.#retire(job)));
    return job;
  }

  #retire(job: Job): void {
    if (!this.#running.has(job.record.id)) return;
    try {
      this.#parts.store.save(job.record);
      this.#running.delete(job.record.id);
    } catch (error) {
      console.error('Cannot store the end of a job:', error);
    }
    this.#announce(job);
  }

  #announce({ summary }: Job): void {
    const { id: jobId, startedAt, endedAt, client, command, cwd, exitCode } = summary;
    const durationMs = endedAt && endedAt - startedAt;
    const tool = 'job_start';
    this.#parts.history.add({ startedAt, tool, client, command, cwd, jobId, exitCode, durationMs });
    this.#parts.changes.emit('jobs');
  }

  #killRevoked(): void {
    const revoked = [...this.#running.values()].filter(
      ({ record }) => !this.#reaches(record.starter, record),
    );
    const kills = revoked.map((job) => job.kill('revoked access'));
    if (kills.length > 0) this.#revoking = Promise.all([this.#revoking, ...kills]);
  }

  #reaches(caller: Caller | undefined, { cwd, level }: JobRecord): boolean {
    return !caller || this.#parts.access.holds(caller, cwd, level);
  }

  #jobOf(record: JobRecord): Job {
    return this.#running.get(record.id) ?? new Job(record, this.#folderOf(record.id));
  }

  #folderOf(id: string): string {
    return path.join(this.#parts.folder, id);
  }

  #remove(id: string): Promise<void> {
    return rm(this.#folderOf(id), { recursive: true, force: true, maxRetries: 5 });
  }
}
