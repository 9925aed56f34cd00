import { setImmediate as nextTurn } from 'node:timers/promises';
import { waitAtMost } from '../../../platform/async.ts';
import { Failure } from '../../../platform/errors.ts';
import type { Access } from '../../access/access.ts';
import type { Caller } from '../../access/caller.ts';
import type { HostEvents } from '../../access/events.ts';
import type { Pause } from '../../access/pause.ts';
import type { Launcher, LaunchRequest } from '../launcher.ts';
import { hasGroupMembers } from '../process/kill-trees.ts';
import type { ProcessTree } from '../process/process-tree.ts';
import { readOutput } from '../process/read-output.ts';
import { isStillAuthorized, type Authorization } from '../sandbox/bounds.ts';
import { CapturedStream } from './captured-stream.ts';
import type { CommandHistory } from './command-history.ts';
import { OutputFiles } from './output-files.ts';

/** After the exit, pipes that are still open this long belong to a background process. */
const drainTimeoutMs = 25;

export interface CommandRequest extends Omit<LaunchRequest, 'streams'> {
  tool: 'shell_run' | 'run_python';
  /** What the history shows. */
  command: string;
  /** Sent to stdin, which is then closed. */
  input?: string;
  timeoutMs: number;
}

export interface CommandResult {
  /** Undefined if it timed out. */
  exitCode: number | undefined;
  durationMs: number;
  hasBackground: boolean;
  isSandboxed: boolean;
  stdout: CapturedStream;
  stderr: CapturedStream;
}

interface RunnerDependencies {
  launcher: Launcher;
  access: Access;
  pause: Pause;
  history: CommandHistory;
  events: HostEvents;
  scratchFolder: string;
}

interface CallerResources {
  /** Includes finished commands, because one may have left a daemon that we cannot see. */
  trees: Map<ProcessTree, Authorization>;
  files: OutputFiles;
}

/** Runs foreground commands. What they leave running ends with their connection or their root. */
export class CommandRunner {
  readonly #deps: RunnerDependencies;
  readonly #byCaller = new Map<Caller, CallerResources>();

  constructor(deps: RunnerDependencies) {
    this.#deps = deps;
    deps.events.on('roots', () => this.#killRevoked());
    deps.events.on('pause', () => {
      // What a finished command left running would otherwise work on through the pause.
      const trees = [...this.#byCaller.values()].flatMap((each) => [...each.trees.keys()]);
      if (deps.pause.isOn) void deps.launcher.kill(trees);
    });
    deps.events.on('callerLeft', (caller) => {
      const resources = this.#byCaller.get(caller);
      this.#byCaller.delete(caller);
      void deps.launcher.kill([...(resources?.trees.keys() ?? [])]);
      void resources?.files.clear();
    });
  }

  async run(request: CommandRequest, signal: AbortSignal): Promise<CommandResult> {
    const { launcher, history } = this.#deps;
    const { caller, tool, command, cwd, level, bounds, input } = request;
    signal.throwIfAborted();
    const { trees, files } = this.#resourcesOf(caller);
    const stdout = new CapturedStream(() => files.name('stdout'));
    const stderr = new CapturedStream(() => files.name('stderr'));
    const startedAt = Date.now();
    const began = performance.now();
    const elapsedMs = (): number => Math.round(performance.now() - began);
    const stdin = input === undefined ? 'ignore' : 'pipe';
    const { child, tree, exited, drained } = await readOutput(
      (...output) => launcher.launch({ ...request, streams: [stdin, ...output] }),
      [(bytes) => stdout.add(bytes), (bytes) => stderr.add(bytes)],
    );
    trees.set(tree, { cwd, level, bounds });
    child.stdin?.end(input);

    let exitCode: number | undefined;
    let isDrained: true | undefined;
    try {
      this.#confirm(request);
      exitCode = (await waitAtMost(exited, request.timeoutMs, signal))?.code;
      this.#confirm(request);
    } finally {
      if (exitCode === undefined) await launcher.kill([tree]);
      // On a busy host the timer can fire before the pipes are polled, so wait one more turn.
      isDrained =
        (await waitAtMost(drained, drainTimeoutMs)) ??
        (await Promise.race([drained, nextTurn(undefined)]));
      stdout.close();
      stderr.close();
      const facts = { startedAt, tool, client: caller.client, command, cwd, jobId: null };
      history.add({ ...facts, exitCode: exitCode ?? -1, durationMs: elapsedMs() });
    }
    const hasBackground = exitCode !== undefined && (!isDrained || hasGroupMembers(tree));
    if (!hasBackground) launcher.forget(tree);
    return {
      exitCode,
      durationMs: elapsedMs(),
      hasBackground,
      isSandboxed: !!bounds,
      stdout,
      stderr,
    };
  }

  isOutputOf(caller: Caller, filePath: string): boolean {
    return this.#byCaller.get(caller)?.files.has(filePath) ?? false;
  }

  #resourcesOf(caller: Caller): CallerResources {
    const known = this.#byCaller.get(caller);
    if (known) return known;
    const fresh: CallerResources = {
      trees: new Map(),
      files: new OutputFiles(this.#deps.scratchFolder),
    };
    this.#byCaller.set(caller, fresh);
    return fresh;
  }

  #confirm(request: CommandRequest): void {
    const { caller, cwd, level } = request;
    const { access } = this.#deps;
    if (isStillAuthorized(access, caller, request)) return;
    const lost = access.hasLevel(caller, cwd, level) ? 'a folder in its sandbox' : cwd;
    throw new Failure(
      'approval_required',
      `Access to ${lost} was withdrawn, so the command was ended.`,
    );
  }

  #killRevoked(): void {
    const { access, launcher } = this.#deps;
    for (const [caller, { trees }] of this.#byCaller) {
      const revoked = [...trees].filter(
        ([, authorization]) => !isStillAuthorized(access, caller, authorization),
      );
      for (const [tree] of revoked) trees.delete(tree);
      void launcher.kill(revoked.map(([tree]) => tree));
    }
  }
}
