import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Access } from '../access/access.ts';
import type { Caller } from '../access/caller.ts';
import type { Changes } from '../changes.ts';
import { Failure } from '../failure.ts';
import { hasGroupMembers } from '../process/end-trees.ts';
import type { Launcher, LaunchRequest } from '../process/launch.ts';
import { readOutput } from '../process/read-output.ts';
import type { Tree } from '../process/tree.ts';
import { type Terms, termsStand } from '../sandbox/bounds.ts';
import { waitAtMost } from '../wait.ts';
import { CapturedStream } from './captured-stream.ts';
import type { CommandHistory } from './command-history.ts';
import { OutputFiles } from './output-files.ts';

/** After the exit, pipes that are still open this long belong to a background process. */
const drainLimitMs = 25;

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

interface RunnerParts {
  launcher: Launcher;
  access: Access;
  history: CommandHistory;
  changes: Changes;
  scratchFolder: string;
}

interface Belongings {
  /** Of ended commands too: a daemon that one of them left shows no sign of itself. */
  trees: Map<Tree, Terms>;
  files: OutputFiles;
}

/** Runs foreground commands. What they leave running ends with their connection or their root. */
export class CommandRunner {
  readonly #parts: RunnerParts;
  readonly #byCaller = new Map<Caller, Belongings>();

  constructor(parts: RunnerParts) {
    this.#parts = parts;
    parts.changes.on('roots', () => this.#endRevoked());
    parts.changes.on('callerLeft', (caller) => {
      const belongings = this.#byCaller.get(caller);
      this.#byCaller.delete(caller);
      void parts.launcher.end([...(belongings?.trees.keys() ?? [])]);
      void belongings?.files.clear();
    });
  }

  async run(request: CommandRequest, signal: AbortSignal): Promise<CommandResult> {
    const { launcher, history } = this.#parts;
    const { caller, tool, command, cwd, level, bounds, input } = request;
    signal.throwIfAborted();
    const { trees, files } = this.#belongingsOf(caller);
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
      if (exitCode === undefined) await launcher.end([tree]);
      // A busy host may reach the limit before it has looked at the pipes again.
      isDrained =
        (await waitAtMost(drained, drainLimitMs)) ??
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

  isOutputOf(caller: Caller, place: string): boolean {
    return this.#byCaller.get(caller)?.files.has(place) ?? false;
  }

  #belongingsOf(caller: Caller): Belongings {
    const known = this.#byCaller.get(caller);
    if (known) return known;
    const fresh: Belongings = {
      trees: new Map(),
      files: new OutputFiles(this.#parts.scratchFolder),
    };
    this.#byCaller.set(caller, fresh);
    return fresh;
  }

  #confirm(request: CommandRequest): void {
    const { caller, cwd, level } = request;
    const { access } = this.#parts;
    if (termsStand(access, caller, request)) return;
    const lost = access.holds(caller, cwd, level) ? 'a folder in its sandbox' : cwd;
    throw new Failure(
      'approval_required',
      `Access to ${lost} was withdrawn, so the command was ended.`,
    );
  }

  #endRevoked(): void {
    const { access, launcher } = this.#parts;
    for (const [caller, { trees }] of this.#byCaller) {
      const revoked = [...trees].filter(([, terms]) => !termsStand(access, caller, terms));
      for (const [tree] of revoked) trees.delete(tree);
      void launcher.end(revoked.map(([tree]) => tree));
    }
  }
}
