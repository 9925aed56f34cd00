import path from 'node:path';
import { isFolder, isInside } from '../../platform/paths.ts';
import type { Caller } from '../access/caller.ts';
import type { HostEvents } from '../access/events.ts';
import { findProject } from '../access/project.ts';
import type { Database } from '../store/database.ts';
import type { StoredEntry } from '../timeline/entry.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { LiveTree } from '../tree/live-tree.ts';
import type { Trees } from '../tree/trees.ts';
import { attributeTo, OpenEntry } from './attribution.ts';
import type { RecordedRoots } from './recorded-roots.ts';
import { RootRecording, type Attribute } from './root-recording.ts';

const pollMs = 250;
/** Waking up costs battery, so a root without events is looked at less often. */
const idlePollMs = 2000;
const quietMs = 1000;
const maxDelayMs = 15_000;
/** A client's first requests come first. */
const openDelayMs = 50;
const lingerMs = 30_000;
/** A command that a killed host left cannot have begun longer ago than this. */
const longestCommandMs = 11 * 60_000;

interface RecorderDependencies {
  database: Database;
  timeline: Timeline;
  trees: Trees;
  roots: RecordedRoots;
  events: HostEvents;
}

/** A root that is being recorded. */
export interface ActiveRoot {
  recording: RootRecording;
  /** Oldest first. */
  commands: Set<OpenEntry>;
  neededAt: number;
  flushedAt: number;
}

/** Records the roots in which a client or a job works. */
export class Recorder {
  /** The running jobs, each with the connection that started it. */
  readonly jobs = new Set<{ caller: Caller; cwd: string; name: string }>();
  readonly #deps: RecorderDependencies;
  readonly #callers = new Set<Caller>();
  readonly #active = new Map<string, ActiveRoot>();
  readonly #closing = new Set<Promise<void>>();
  #interrupted: StoredEntry[];
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(deps: RecorderDependencies) {
    this.#deps = deps;
    const { events, timeline } = deps;
    const { entries } = timeline;
    this.#interrupted = entries.unfinished('running').filter(({ facts }) => !facts.jobId);
    try {
      for (const entry of this.#interrupted)
        entries.update(Object.assign(entry, { status: 'interrupted' }));
    } catch (error) {
      console.error('Cannot store that a command was interrupted:', error);
    }
    events.on('callerJoined', (caller) => {
      this.#callers.add(caller);
      this.openSoon();
    });
    events.on('callerLeft', (caller) => this.#callers.delete(caller));
    events.on('roots', () => this.openSoon());
  }

  /** For when a client, a job or a grant has come. */
  openSoon(): void {
    if (this.#callers.size + this.jobs.size + this.#active.size > 0)
      setTimeout(() => this.#reconcile(), openDelayMs).unref();
  }

  /** Starts to record the root, if nothing around it is being recorded. */
  open(root: string): ActiveRoot {
    const known = this.find(root);
    if (known) return Object.assign(known, { neededAt: performance.now() });
    for (const inner of this.#active.keys()) if (isInside(root, inner)) void this.stop(inner);

    // What changed while no host ran is most likely the work of the command that the last one left.
    const isRecent = ({ project, createdAt }: StoredEntry): boolean =>
      isInside(root, project) && Date.now() - createdAt < longestCommandMs;
    const left = this.#interrupted.filter(isRecent).map((entry) => {
      entry.facts.isUncertain = true;
      return new OpenEntry(this.#deps.timeline, entry, entry.id);
    });
    this.#interrupted = this.#interrupted.filter((entry) => !isRecent(entry));

    const { timeline } = this.#deps;
    const recording = new RootRecording(
      root,
      { ...this.#deps, content: timeline.content },
      (tree) => this.#attribute(tree, () => left),
    );
    const active = {
      recording,
      commands: new Set<OpenEntry>(),
      neededAt: performance.now(),
      flushedAt: performance.now(),
    };
    this.#active.set(root, active);
    void recording.opened.then(() => this.#noteOutcome(recording));
    this.#timer ??= this.#tickAfter(pollMs);
    return active;
  }

  find(filePath: string): ActiveRoot | undefined {
    return this.#active.values().find(({ recording }) => isInside(recording.root, filePath));
  }

  /** Puts all that has changed in the root into the timeline. */
  async flush(active: ActiveRoot): Promise<void> {
    const { recording, commands } = active;
    if (!recording.isOpen) await recording.opened;
    active.flushedAt = performance.now();
    const { problem } = recording;
    await recording.flush(this.#attribute(recording.tree, () => [...commands]));
    if (problem?.code !== recording.problem?.code) this.#noteOutcome(recording);
  }

  /** The same for every root that has had events, and no command or capture under way. */
  async flushQuiet(): Promise<void> {
    for (const active of this.#active.values()) {
      const { recording, commands, flushedAt } = active;
      if (recording.isOpen && commands.size === 0 && recording.tree.lastEventAt >= flushedAt)
        await this.flush(active);
    }
  }

  /** Runs a batch's writes with no pass under way. With `flushes`, what came before is recorded. */
  whilePaused<Result>(
    paths: string[],
    write: () => Promise<Result>,
    flushes = false,
  ): Promise<Result> {
    const affected = [...this.#active.values()].filter(({ recording }) =>
      paths.some((each) => isInside(recording.root, each)),
    );
    const nested = affected.reduce<() => Promise<Result>>(
      (inner, { recording, commands }) =>
        () =>
          recording.whilePaused(
            inner,
            flushes ? paths : undefined,
            this.#attribute(recording.tree, () => [...commands]),
          ),
      write,
    );
    return nested();
  }

  /** The folder whose timeline a change at this path goes into. It never leads out of the root. */
  projectOf(caller: Caller, folder: string): string {
    const { project } = caller;
    const root = this.find(folder)?.recording.root ?? this.#deps.roots.around(folder, project);
    const own = project && isInside(project, folder) ? project : findProject(folder, ['.git']);
    return own && isInside(root, own) && (own === project || isFolder(path.join(own, '.git')))
      ? own
      : root;
  }

  stop(root: string): Promise<void> {
    const closing = this.#active.get(root)?.recording.close() ?? Promise.resolve();
    this.#active.delete(root);
    this.#closing.add(closing);
    return closing.finally(() => this.#closing.delete(closing));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    for (const [root, active] of this.#active) {
      if (active.recording.isOpen) await this.flush(active);
      else this.#deps.trees.discard(root, true);
      void this.stop(root);
    }
    await Promise.all(this.#closing);
  }

  #attribute(tree: LiveTree, commands: () => OpenEntry[]): Attribute {
    const { timeline, events } = this.#deps;
    const jobsIn = (project: string): string[] =>
      [...this.jobs]
        .filter(({ cwd }) => isInside(project, cwd) || isInside(cwd, project))
        .map((job) => job.name);
    const projects = (): string[] => [...this.#callers].flatMap(({ project }) => project ?? []);
    const attribute = attributeTo({ timeline, tree, commands, projects, jobsIn });
    return (findings) => {
      attribute(findings);
      if (findings.changes.length > 0) queueMicrotask(() => events.emit('history'));
    };
  }

  #noteOutcome({ root, problem }: RootRecording): void {
    const { roots, trees, events } = this.#deps;
    if (problem?.code === 'too_large') {
      roots.tooLarge.set(root, problem.message);
      void this.stop(root).then(() => trees.discard(root));
      this.openSoon();
    }
    events.emit('recording');
  }

  #reconcile(): void {
    if (this.#isClosed) return;
    const { roots } = this.#deps;
    const callers = [...this.#callers, ...Array.from(this.jobs, (job) => job.caller)];
    const needed = new Set(callers.flatMap((caller) => roots.of(caller)));
    for (const root of needed) if (!roots.problemOf(root)) this.open(root);
    for (const [root, active] of this.#active) {
      const isIdle = active.commands.size === 0 && performance.now() - active.neededAt > lingerMs;
      if (isIdle && active.recording.isOpen)
        void this.flush(active).then(() => this.#stopIfIdle(root, active));
    }
  }

  #stopIfIdle(root: string, { neededAt }: ActiveRoot): void {
    if (performance.now() - neededAt > lingerMs) void this.stop(root);
  }

  #tickAfter(delayMs: number): NodeJS.Timeout {
    return setTimeout(() => this.#tick(), delayMs).unref();
  }

  /** An outside change is closed once the root has been quiet for a moment. */
  #tick(): void {
    const now = performance.now();
    const isBusy = this.#active
      .values()
      .some(
        ({ recording, commands }) =>
          commands.size > 0 || now - recording.tree.lastEventAt < maxDelayMs,
      );
    this.#timer = this.#active.size > 0 ? this.#tickAfter(isBusy ? pollMs : idlePollMs) : undefined;
    if (this.#active.values().some(({ neededAt }) => now - neededAt > lingerMs / 2))
      this.#reconcile();
    for (const active of this.#active.values()) {
      const { recording, commands, flushedAt } = active;
      // Asking also empties the kernel's queue of events, before it can overflow.
      const { lastEventAt, isWatched, counted } = recording.tree;
      if (!recording.isOpen || commands.size > 0) continue;
      // Where there are no events, scans take about a hundredth of the time.
      const isScanDue = !isWatched && now - flushedAt > Math.max(maxDelayMs, counted.files);
      const isDue = now - lastEventAt > quietMs || now - flushedAt > maxDelayMs;
      if (lastEventAt < flushedAt && isWatched) active.flushedAt = now;
      else if (isScanDue || (lastEventAt >= flushedAt && isDue)) void this.flush(active);
    }
  }
}
