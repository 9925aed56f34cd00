import type { ChildProcess } from 'node:child_process';
import type { Level } from '../../contract/access.ts';
import type { Caller } from '../access/caller.ts';
import { Failure } from '../failure.ts';
import { endTrees } from './end-trees.ts';
import { type Environment, Environments } from './environment.ts';
import { type Exit, type Program, startProgram, type Streams } from './start-program.ts';
import type { Tree } from './tree.ts';
import { TreeLedger } from './tree-ledger.ts';

export interface LaunchRequest extends Omit<Program, 'environment'> {
  caller: Caller;
  /** The level that the caller holds at `cwd`, which the program runs under. */
  level: Level;
  /** The whole environment. The default is `environmentFor(caller)`. */
  environment?: Environment;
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
  readonly #environments = new Environments();
  readonly #ledger: TreeLedger;

  constructor(stateFolder: string) {
    this.#ledger = new TreeLedger(stateFolder);
  }

  /** The caller's environment, completed from the login shell, with nothing of Electron's. */
  environmentFor(caller: Caller): Promise<Environment> {
    return this.#environments.of(caller);
  }

  /** What is really run for a request. Jobs hand this to their supervisor. */
  async prepare(request: LaunchRequest): Promise<Program> {
    const { caller, level, program, args, cwd, isVerbatim } = request;
    const environment = request.environment ?? (await this.environmentFor(caller));
    return confine({ program, args, cwd, environment, isVerbatim }, level);
  }

  /** Resolves once the program runs, and throws a `Failure` that says why if it cannot. */
  async launch(request: LaunchRequest): Promise<Launched> {
    const program = await this.prepare(request);
    const started = await startProgram(program, this.#ledger.nextMark(), request.streams);
    this.#ledger.add(started.tree);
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

  close(): Promise<void> {
    return this.#ledger.close();
  }
}

/** Each level that allows commands says here how it confines them. `full` does not. */
function confine(program: Program, level: Level): Program {
  if (level === 'full') return program;
  throw new Failure('approval_required', `The level "${level}" does not allow commands.`);
}
