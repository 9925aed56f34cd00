import type { ChildProcess } from 'node:child_process';
import type { Caller } from '../access/caller.ts';
import { Failure } from '../failure.ts';
import type { Terms } from '../sandbox/bounds.ts';
import type { Confined, Sandbox } from '../sandbox/sandbox.ts';
import { endTrees } from './end-trees.ts';
import { type Environment, Environments, scrubbed } from './environment.ts';
import {
  type Exit,
  type Program,
  type Started,
  startProgram,
  type Streams,
} from './start-program.ts';
import type { Tree } from './tree.ts';
import { TreeLedger } from './tree-ledger.ts';

export interface LaunchRequest extends Omit<Program, 'environment' | 'sendsExitCode'>, Terms {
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
  tree: Tree;
  /** The program itself has ended. Its pipes may hold more, and its children may run on. */
  exited: Promise<Exit>;
  /** Ends the program and all that it started, also after it has exited. Never rejects. */
  end(): Promise<void>;
}

/** The one way that programs are started for a connection. None of them outlives the host. */
export class Launcher {
  readonly sandbox: Sandbox;
  readonly #environments = new Environments();
  readonly #ledger: TreeLedger;
  readonly #releases = new Set<() => void>();

  constructor(stateFolder: string, sandbox: Sandbox) {
    this.sandbox = sandbox;
    this.#ledger = new TreeLedger(stateFolder);
  }

  /** The caller's environment, completed from the login shell, with nothing of Electron's. */
  async environmentFor(caller: Caller, terms?: Terms): Promise<Environment> {
    const environment = await this.#environments.of(caller);
    return terms?.bounds ? scrubbed(environment) : environment;
  }

  /** Settles when the commands and servers that a killed host left have been ended. */
  get leftoversEnded(): Promise<void> {
    return this.#ledger.leftoversEnded;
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
    const started = await startProgram(program, this.#ledger.nextMark(), request.streams).catch(
      (error: unknown) => {
        release?.();
        throw error;
      },
    );
    this.#ledger.add(started.tree);
    if (release) this.#releaseAtEnd(started, release);
    return { ...started, end: () => this.end([started.tree]) };
  }

  /** Ends many trees for the price of one. */
  async end(trees: Tree[]): Promise<void> {
    await endTrees(trees);
    for (const tree of trees) this.#ledger.remove(tree);
  }

  /** For a tree that seems to have ended by itself. It can still be passed to `end`. */
  forget(tree: Tree): void {
    this.#ledger.remove(tree);
  }

  async close(): Promise<void> {
    await this.#ledger.close();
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
      if (signal) void endTrees([tree]).then(finish);
      else finish();
    });
  }
}
