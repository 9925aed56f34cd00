import { setImmediate as nextTurn } from 'node:timers/promises';
import { waitAtMost } from '../../../platform/async.ts';
import { Failure, toFailure } from '../../../platform/errors.ts';
import type { Access } from '../../access/access.ts';
import type { Caller } from '../../access/caller.ts';
import type { HostEvents } from '../../access/events.ts';
import type { Pause } from '../../access/pause.ts';
import type {
  ChangeSummary,
  CommandEnd,
  CommandRecorder,
} from '../../recording/command-recorder.ts';
import type { Launcher, LaunchRequest } from '../launcher.ts';
import { hasGroupMembers } from '../process/kill-trees.ts';
import type { ProcessTree } from '../process/process-tree.ts';
import { readOutput } from '../process/read-output.ts';
import type { Exit } from '../process/start-program.ts';
import { isStillAuthorized, type Authorization } from '../sandbox/bounds.ts';
import { sandboxFacts, type SandboxReport } from '../sandbox/report.ts';
import { CapturedStream } from './captured-stream.ts';
import { OutputFiles } from './output-files.ts';

/** After the exit, pipes that are still open this long belong to a background process. */
const drainTimeoutMs = 25;
const recordedOutputBytes = 2000;

export interface CommandRequest extends Omit<LaunchRequest, 'streams'> {
  tool: 'shell_run' | 'run_python';
  /** Sent to stdin, which is then closed. */
  input?: string;
  timeoutMs: number;
}

export interface CommandResult {
  /** Undefined if it timed out. */
  exitCode: number | undefined;
  durationMs: number;
  hasBackground: boolean;
  report: SandboxReport;
  stdout: CapturedStream;
  stderr: CapturedStream;
  changes: ChangeSummary;
}

interface RunnerDependencies {
  launcher: Launcher;
  access: Access;
  pause: Pause;
  commands: CommandRecorder;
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
    const { launcher, commands } = this.#deps;
    const { caller, cwd, level, bounds, input } = request;
    const recorded = await commands.begin(request, signal);
    const { trees, files } = this.#resourcesOf(caller);
    const stdout = new CapturedStream(() => files.name('stdout'));
    const stderr = new CapturedStream(() => files.name('stderr'));
    const outputTail = (): string =>
      [stdout, stderr].map((each) => each.tail(recordedOutputBytes)).join('');
    const began = performance.now();

    const stdin = input === undefined ? 'ignore' : 'pipe';
    const { child, tree, exited, drained, confinement } = await readOutput(
      (...output) => {
        signal.throwIfAborted();
        return launcher.launch({ ...request, isCommand: true, streams: [stdin, ...output] });
      },
      [(bytes) => stdout.add(bytes), (bytes) => stderr.add(bytes)],
    ).catch((error: unknown) => {
      recorded.abandon();
      throw error;
    });
    trees.set(tree, { cwd, level, bounds });
    child.stdin?.end(input);
    recorded.started(outputTail);

    let exitCode: number | undefined;
    let failure: Failure | undefined;
    try {
      this.#confirm(request);
      exitCode = (await waitForExit(exited, request.timeoutMs, signal))?.code;
      this.#confirm(request);
    } catch (error) {
      failure = toFailure(error);
    }
    if (exitCode === undefined) await launcher.kill([tree]);
    // On a busy host the timer can fire before the pipes are polled, so wait one more turn.
    const isDrained =
      (await waitAtMost(drained, drainTimeoutMs)) ??
      (await Promise.race([drained, nextTurn(undefined)]));
    stdout.close();
    stderr.close();
    const durationMs = Math.round(performance.now() - began);
    // First, so that held files are not recorded as changed.
    if (confinement) await launcher.sandbox.finish(confinement);
    const output = outputTail();
    const report = confinement
      ? launcher.sandbox.report(confinement, { output, hasFailed: exitCode !== 0 })
      : {};
    const changes = await recorded.finish({
      ...describeEnd(exitCode, failure, request.timeoutMs),
      elapsedMs: durationMs,
      output,
      ...sandboxFacts(request, confinement, report),
    });
    if (failure) throw failure;

    const hasBackground = exitCode !== undefined && (!isDrained || hasGroupMembers(tree));
    if (!hasBackground) launcher.forget(tree);
    return { exitCode, durationMs, hasBackground, report, stdout, stderr, changes };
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

/** After a laptop's sleep the timer fires before the exit is noticed, so the exit gets one more turn. */
async function waitForExit(
  exited: Promise<Exit>,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Exit | undefined> {
  return (
    (await waitAtMost(exited, timeoutMs, signal)) ?? waitAtMost(exited, drainTimeoutMs, signal)
  );
}

function describeEnd(
  exitCode: number | undefined,
  failure: Failure | undefined,
  timeoutMs: number,
): CommandEnd {
  if (failure)
    return {
      status: 'killed',
      exitCode: -1,
      failure: { error: failure.message, code: failure.code },
    };
  if (exitCode !== undefined) return { status: exitCode === 0 ? 'completed' : 'failed', exitCode };
  const error = `It ran past its time-out of ${timeoutMs / 1000} s, and was ended.`;
  return { status: 'timed_out', exitCode: -1, failure: { error, code: 'timeout' } };
}
