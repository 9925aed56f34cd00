import path from 'node:path';
import { setProgress, waitAtMost } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import { isInside } from '../../platform/paths.ts';
import { clipAround } from '../../platform/strings.ts';
import type { Caller } from '../access/caller.ts';
import type { HostEvents } from '../access/events.ts';
import type { Database } from '../store/database.ts';
import { isFolderChange, listedChanges, netChanges } from '../timeline/change-store.ts';
import { newRef, type Entry, type EntryFacts } from '../timeline/entry.ts';
import type { Timeline } from '../timeline/timeline.ts';
import { OpenEntry } from './attribution.ts';
import type { RecordedRoots } from './recorded-roots.ts';
import type { ActiveRoot, Recorder } from './recorder.ts';

const firstCaptureTimeoutMs = 20_000;
const maxCommandChars = 4000;
const maxShownPaths = 20;

interface CommandRecorderDependencies {
  database: Database;
  timeline: Timeline;
  recorder: Recorder;
  roots: RecordedRoots;
  events: HostEvents;
}

export interface CommandStart {
  caller: Caller;
  tool: 'shell_run' | 'run_python' | 'job_start';
  command: string;
  cwd: string;
}

export type CommandEnd = Pick<Entry, 'status'> & Partial<EntryFacts>;

/** What a command's result says of the files. */
export interface ChangeSummary {
  changed?: string[];
  changed_total?: number;
  details_ref?: string;
  not_saved?: string[];
}

export interface RecordedCommand {
  /** To be called once it runs, so that storing it takes none of its time. */
  started(readOutput: () => string): void;
  finish(end: CommandEnd): Promise<ChangeSummary>;
  /** For one that could not be started. */
  abandon(): void;
}

/** Puts commands and jobs into the timeline, and tells what a command changed. */
export class CommandRecorder {
  readonly #deps: CommandRecorderDependencies;
  readonly #outputs = new Map<string, () => string>();
  readonly #unsaved = new Set<OpenEntry>();

  constructor(deps: CommandRecorderDependencies) {
    this.#deps = deps;
  }

  /** Resolves once the present state of every root that the connection can change is saved. */
  async prepare(caller: Caller, signal: AbortSignal): Promise<ActiveRoot[]> {
    const { recorder, roots } = this.#deps;
    const open = (): ActiveRoot[] => [
      ...new Set(
        roots
          .of(caller)
          .filter((root) => !roots.problemOf(root))
          .map((root) => recorder.open(root)),
      ),
    ];
    let active = open();
    // A root that proves too large gives way to the project inside it.
    for (const deadline = performance.now() + firstCaptureTimeoutMs; ; active = open()) {
      const recording = active.find((each) => !each.recording.isOpen)?.recording;
      if (!recording) break;
      const describe = (): string =>
        `Saving the files of ${recording.root}: ${Math.floor(recording.progress * 100)}% done`;
      setProgress(signal, describe);
      await waitAtMost(recording.opened, Math.max(0, deadline - performance.now()), signal);
      setProgress(signal, undefined);
      if (!recording.isOpen)
        throw new Failure(
          'not_ready',
          `${describe()}. The command was not run, since it could not be undone yet. Send it again.`,
        );
    }
    for (const each of active) await recorder.flush(each);
    return active;
  }

  async begin(start: CommandStart, signal: AbortSignal): Promise<RecordedCommand> {
    const { recorder, timeline } = this.#deps;
    const active = await this.prepare(start.caller, signal);
    const open = new OpenEntry(timeline, this.#entryFor(start));
    const { entry } = open;
    const problemBefore = this.#problemOf(start.caller, active);
    for (const { commands } of active) {
      for (const other of commands)
        if (other.entry.session !== entry.session)
          other.entry.facts.isUncertain = entry.facts.isUncertain = true;
      commands.add(open);
    }
    const abandon = (): void => {
      for (const { commands } of active) commands.delete(open);
    };
    return {
      started: (readOutput) => {
        this.#outputs.set(entry.ref, readOutput);
        this.#save(open);
      },
      abandon,
      finish: async ({ status, ...facts }) => {
        for (const each of active) {
          // Last in line, so that what has changed goes to the command that has just ended.
          each.commands.delete(open);
          each.commands.add(open);
          await recorder.flush(each);
        }
        abandon();
        this.#outputs.delete(entry.ref);
        entry.status = status;
        Object.assign(entry.facts, facts, {
          notRecorded: problemBefore ?? this.#problemOf(start.caller, active),
        });
        if (!open.hasChanges && !entry.facts.notSaved && !entry.facts.notRecorded) {
          this.#unsaved.add(open);
          setImmediate(() => this.saveFinished());
          return {};
        }
        return this.#summarize(open, start);
      },
    };
  }

  /** Stores the ends of commands that changed nothing, which waits until they have been answered. */
  saveFinished(): void {
    for (const open of this.#unsaved) this.#save(open);
    this.#unsaved.clear();
  }

  /** Undefined unless the command is running. */
  outputSoFar(ref: string): string | undefined {
    return this.#outputs.get(ref)?.();
  }

  jobStarted(start: CommandStart, jobId: string): void {
    const entry = this.#entryFor(start);
    entry.facts.jobId = jobId;
    this.#save(new OpenEntry(this.#deps.timeline, entry));
  }

  jobEnded(jobId: string, { status, ...facts }: CommandEnd): void {
    const { timeline } = this.#deps;
    const entry = timeline.entries.unfinished('running').find((each) => each.facts.jobId === jobId);
    if (entry)
      this.#save(
        new OpenEntry(
          timeline,
          { ...entry, status, facts: { ...entry.facts, ...facts } },
          entry.id,
        ),
      );
  }

  #entryFor({ caller, tool, command, cwd }: CommandStart): Entry {
    return {
      ref: newRef(),
      kind: 'command',
      project: this.#deps.recorder.projectOf(caller, cwd),
      session: caller.id,
      status: 'running',
      isChanging: true,
      facts: {
        tool,
        client: caller.client,
        root: cwd,
        demands: { [cwd]: 'read' },
        command: clipAround(command, 0, maxCommandChars),
      },
    };
  }

  #problemOf(caller: Caller, active: ActiveRoot[]): string | undefined {
    const { roots } = this.#deps;
    const problems = [
      ...roots.of(caller).map((root) => [root, roots.problemOf(root)]),
      ...active.map(({ recording: { root, problem } }) => [root, problem?.message]),
    ];
    const [root, why] = problems.find(([, problem]) => problem) ?? [];
    return (
      why &&
      `Changes in ${root} are not recorded, and cannot be undone: ${why.replace(/\.?$/, '.')}`
    );
  }

  /** A full disk must not keep a command from running, since it may be the one that frees it. */
  #save(open: OpenEntry): number | undefined {
    try {
      return this.#deps.database.transactionWithoutSync(() => open.save());
    } catch (error) {
      console.error('Cannot store a command:', error);
      return undefined;
    } finally {
      this.#deps.events.emit('history');
    }
  }

  async #summarize(open: OpenEntry, { caller, cwd }: CommandStart): Promise<ChangeSummary> {
    const { ref, project, facts } = open.entry;
    const id = this.#save(open);
    const changes =
      id === undefined
        ? []
        : listedChanges(netChanges(await this.#deps.timeline.changes.ofEntry(id)));
    const base = isInside(project, caller.workingFolder) ? caller.workingFolder : cwd;
    const show = (filePath: string): string =>
      (path.relative(base, filePath) + (filePath.endsWith(path.sep) ? '/' : '')).replaceAll(
        path.sep,
        '/',
      );
    const notSaved = [
      ...(facts.notRecorded ? [facts.notRecorded] : []),
      ...(facts.notSaved ?? []).map(show),
    ];
    return {
      ...(changes.length > 0 && {
        changed: changes
          .slice(0, maxShownPaths)
          .map((change) => show(change.path + (isFolderChange(change) ? path.sep : ''))),
        changed_total: changes.length,
        details_ref: ref,
      }),
      ...(notSaved.length > 0 && { not_saved: notSaved.slice(0, maxShownPaths) }),
    };
  }
}
