import type { ChildProcess } from 'node:child_process';
import { Failure } from '../../platform/errors.ts';
import type { Caller } from '../access/caller.ts';
import { Environments, withoutSecrets, type Environment } from './process/environment.ts';
import { killTrees } from './process/kill-trees.ts';
import { ProcessRegistry } from './process/process-registry.ts';
import type { ProcessTree } from './process/process-tree.ts';
import {
  startProgram,
  type Exit,
  type Program,
  type Started,
  type Streams,
} from './process/start-program.ts';
import type { Authorization } from './sandbox/bounds.ts';
import type { Confined, Sandbox } from './sandbox/sandbox.ts';

export interface LaunchRequest
  extends Omit<Program, 'environment' | 'sendsExitCode'>, Authorization {
  caller: Caller;
  /** The whole environment. */
  environment: Environment;
  /** Part of `environment`, which a sandbox's own variables do not replace. */
  chosenVariables?: Environment;
  /** All three are pipes unless this says otherwise. */
  streams?: Streams;
}

export interface Launched {
  /** Its pipes must be read, or the program blocks once they are full. */
  child: ChildProcess;
  tree: ProcessTree;
  /** The program itself has ended. Its pipes may hold more, and its children may run on. */
  exited: Promise<Exit>;
  /** Ends the program and all that it started, also after it has exited. Never rejects. */
  kill(): Promise<void>;
}

/** The one way that programs are started for a connection. None of them outlives the host. */
export class Launcher {
  readonly sandbox: Sandbox;
  readonly #environments = new Environments();
  readonly #registry: ProcessRegistry;
  readonly #releases = new Set<() => void>();

  constructor(stateFolder: string, sandbox: Sandbox) {
    this.sandbox = sandbox;
    this.#registry = new ProcessRegistry(stateFolder);
  }

  /** The caller's environment, completed from the login shell, with nothing of Electron's. */
  async environmentFor(caller: Caller, authorization?: Authorization): Promise<Environment> {
    const environment = await this.#environments.of(caller);
    return authorization?.bounds ? withoutSecrets(environment) : environment;
  }

  /** Settles when the commands and servers that a killed host left have been ended. */
  get orphansKilled(): Promise<void> {
    return this.#registry.orphansKilled;
  }

  /** What is really run for a request. Jobs hand this to their supervisor. */
  async confine(request: LaunchRequest): Promise<Confined> {
    const { caller, level, bounds, args, cwd, environment, isVerbatim, mayLeaveChildren } = request;
    const program = {
      program: request.program,
      args,
      cwd,
      environment,
      isVerbatim,
      mayLeaveChildren,
    };
    if (level === 'full') return { program };
    if (bounds)
      return this.sandbox.confine(program, {
        caller,
        bounds,
        chosenVariables: request.chosenVariables,
      });
    throw new Failure('approval_required', `The level "${level}" does not allow commands.`);
  }

  /** Resolves once the program runs, and throws a `Failure` that says why if it cannot. */
  async launch(request: LaunchRequest): Promise<Launched> {
    const { program, release } = await this.confine({ ...request, mayLeaveChildren: true });
    const started = await startProgram(program, this.#registry.nextMark(), request.streams).catch(
      (error: unknown) => {
        release?.();
        throw error;
      },
    );
    this.#registry.add(started.tree);
    if (release) this.#releaseAtEnd(started, release);
    return { ...started, kill: () => this.kill([started.tree]) };
  }

  /** Kills several process trees with one scan of the process table. */
  async kill(trees: ProcessTree[]): Promise<void> {
    await killTrees(trees);
    for (const tree of trees) this.#registry.remove(tree);
  }

  /** For a tree that seems to have ended by itself. It can still be passed to `kill`. */
  forget(tree: ProcessTree): void {
    this.#registry.remove(tree);
  }

  async close(): Promise<void> {
    await this.#registry.close();
    for (const release of this.#releases) release();
  }

  /** A sandbox's wrapper exits last, unless it is killed: then what is inside may still run. */
  #releaseAtEnd({ child, tree }: Started, release: () => void): void {
    const finish = (): void => {
      this.#releases.delete(release);
      release();
    };
    this.#releases.add(release);
    child.prependOnceListener('exit', (_code, signal) => {
      if (signal) void killTrees([tree]).then(finish);
      else finish();
    });
  }
}
