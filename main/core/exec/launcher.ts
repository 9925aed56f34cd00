import type { ChildProcess } from 'node:child_process';
import { commandLevel, covers } from '../../contract/access.ts';
import { Failure } from '../../platform/errors.ts';
import type { Caller } from '../access/caller.ts';
import { Environments, type Environment } from './process/environment.ts';
import { killTrees, treeEnded } from './process/kill-trees.ts';
import { ProcessRegistry } from './process/process-registry.ts';
import type { ProcessTree } from './process/process-tree.ts';
import { withoutSecrets } from './process/secret-variables.ts';
import { startProgram, type Exit, type Program, type Streams } from './process/start-program.ts';
import type { Authorization } from './sandbox/bounds.ts';
import type { Confinement } from './sandbox/confinement.ts';
import type { Confined, Sandbox } from './sandbox/sandbox.ts';

export interface LaunchRequest
  extends Omit<Program, 'environment' | 'sendsExitCode'>, Authorization {
  caller: Caller;
  /** The whole environment. */
  environment: Environment;
  /** A server's own. They are added once the secrets have been dropped from `environment`. */
  chosenVariables?: Environment;
  /** What the user is told that it runs. */
  command: string;
  /** An agent waits for its end, unlike that of a job or a server. */
  isCommand?: boolean;
  /** All three are pipes unless this says otherwise. */
  streams?: Streams;
}

export interface Launched {
  /** Its pipes must be read, or the program blocks once they are full. */
  child: ChildProcess;
  tree: ProcessTree;
  /** The program itself has ended. Its pipes may hold more, and its children may run on. */
  exited: Promise<Exit>;
  confinement: Confinement | undefined;
  /** Ends the program and all that it started, also after it has exited. Never rejects. */
  kill(): Promise<void>;
}

/** The one way that programs are started for a connection. None of them outlives the host. */
export class Launcher {
  readonly sandbox: Sandbox;
  readonly #environments = new Environments();
  readonly #registry: ProcessRegistry;
  readonly #releasing = new Set<Promise<void>>();

  constructor(stateFolder: string, sandbox: Sandbox) {
    this.sandbox = sandbox;
    this.#registry = new ProcessRegistry(stateFolder);
  }

  /** The caller's environment, completed from the login shell, with nothing of Electron's. */
  environmentFor(caller: Caller): Promise<Environment> {
    return this.#environments.of(caller);
  }

  /** The login shell is then asked again. */
  forgetEnvironment(caller: Caller): void {
    this.#environments.forget(caller);
  }

  /** Settles when the commands and servers that a killed host left have been ended. */
  get orphansKilled(): Promise<void> {
    return this.#registry.orphansKilled;
  }

  /** What is really run for a request. Jobs hand this to their supervisor. */
  async confine(request: LaunchRequest): Promise<Pick<Confined, 'program'> & Partial<Confined>> {
    const {
      level,
      bounds,
      args,
      cwd,
      environment,
      isVerbatim,
      mayLeaveChildren,
      isCommand = false,
    } = request;
    if (!covers(level, commandLevel))
      throw new Failure('approval_required', `The level "${level}" does not allow commands.`);
    const program = {
      program: request.program,
      args,
      cwd,
      environment,
      isVerbatim,
      mayLeaveChildren,
    };
    if (bounds) return this.sandbox.confine(program, { ...request, bounds, isCommand });
    return {
      program: request.chosenVariables
        ? {
            ...program,
            environment: { ...withoutSecrets(environment), ...request.chosenVariables },
          }
        : program,
    };
  }

  /** Resolves once the program runs, and throws a `Failure` that says why if it cannot. */
  async launch(request: LaunchRequest): Promise<Launched> {
    const { program, confinement, attach } = await this.confine({
      ...request,
      mayLeaveChildren: true,
    });
    const started = await startProgram(program, this.#registry.nextMark(), request.streams).catch(
      async (error: unknown) => {
        if (confinement) await this.sandbox.release(confinement);
        throw error;
      },
    );
    const { child, tree } = started;
    this.#registry.add(tree);
    attach?.(tree);
    if (confinement)
      child.once('exit', (_code, signal) => void this.#afterExit(confinement, tree, signal));
    return { ...started, confinement, kill: () => this.kill([tree]) };
  }

  /** Ends what is left of `tree`, and only then stops guarding against its sandbox. */
  release(confinement: Confinement, tree?: ProcessTree): Promise<void> {
    const releasing: Promise<void> = killTrees(tree ? [tree] : [])
      .then(() => this.sandbox.release(confinement))
      .catch((error: unknown) => console.error('Cannot clear up after a sandbox:', error))
      .finally(() => this.#releasing.delete(releasing));
    this.#releasing.add(releasing);
    return releasing;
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
    await Promise.all(this.#releasing);
  }

  /** On Linux a sandbox's wrapper exits last, unless it is killed. Seatbelt has no wrapper. */
  async #afterExit(
    confinement: Confinement,
    tree: ProcessTree,
    signal: NodeJS.Signals | null,
  ): Promise<void> {
    const isOver =
      !signal &&
      (process.platform === 'linux' ||
        (await treeEnded(tree).then(
          () => true,
          () => false,
        )));
    await this.release(confinement, isOver ? undefined : tree);
  }
}
