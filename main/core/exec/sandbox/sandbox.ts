import { homedir } from 'node:os';
import path from 'node:path';
import { commandLevel, type Level } from '../../../contract/access.ts';
import { Failure } from '../../../platform/errors.ts';
import { scopeOf, type Caller } from '../../access/caller.ts';
import type { PreferenceStore } from '../../store/preferences.ts';
import type { Environment } from '../process/environment.ts';
import { requireProgram, type Program } from '../process/start-program.ts';
import { explainFailedTest, findMissingRequirement } from './availability.ts';
import type { SandboxBounds } from './bounds.ts';
import { inBubblewrap } from './bubblewrap.ts';
import { planRules } from './plan-rules.ts';
import { expirePrivateFolders, openPrivateFolder } from './private-folder.ts';
import { ProtectedPathScanner } from './protected-path-scanner.ts';
import type { Rule } from './rule.ts';
import { inSeatbelt } from './seatbelt.ts';
import { proveConfinement } from './self-test.ts';
import { StandIns } from './stand-ins.ts';

/** So that installing what was missing takes effect without a restart. */
const retestAfterMs = 5000;

interface SandboxDependencies {
  stateFolder: string;
  /** sandbox-runtime's `apply-seccomp`. */
  helper: string;
  preferences: PreferenceStore;
}

interface ConfineOptions {
  caller: Caller;
  bounds: SandboxBounds;
  chosenVariables: Environment | undefined;
}

export interface Confined {
  program: Program;
  /** To be called once none of its processes is left. */
  release?: () => void;
}

/** Confines programs by the OS. Nothing is tested or loaded until it is first needed. */
export class Sandbox {
  /** What the last self-test found. */
  lastProblem: string | undefined;
  /** Lets go of what earlier hosts set up, once their commands and jobs have ended. */
  readonly releaseInherited: () => void;
  readonly #deps: SandboxDependencies;
  readonly #privateFolders: string;
  readonly #standIns: StandIns;
  #test: Promise<string | undefined> | undefined;
  #scanner: ProtectedPathScanner | undefined;

  constructor(deps: SandboxDependencies) {
    this.#deps = deps;
    this.#privateFolders = path.join(deps.stateFolder, 'sandbox');
    this.#standIns = new StandIns(path.join(deps.stateFolder, 'stand-ins'));
    this.releaseInherited = this.#standIns.inherit();
  }

  /** Why there is no sandbox and how to get it, or undefined once the self-test has passed. */
  problem(): Promise<string | undefined> {
    return (this.#test ??= this.#runTest());
  }

  /** The level that a request for commands suggests. */
  async levelToAsk(): Promise<Level> {
    return (await this.problem()) ? 'full' : commandLevel;
  }

  async require(): Promise<void> {
    const problem = await this.problem();
    if (problem) throw new Failure('unsupported', problem);
  }

  async confine(
    request: Program,
    { caller, bounds, chosenVariables }: ConfineOptions,
  ): Promise<Confined> {
    await this.require();
    requireProgram(request);
    const { stateFolder, preferences } = this.#deps;
    const { secretFiles } = preferences.values;
    if (this.#scanner?.patterns !== secretFiles)
      this.#scanner = new ProtectedPathScanner(secretFiles);
    const { folder, variables } = openPrivateFolder(this.#privateFolders, scopeOf(caller));
    const homes = [...new Set([homedir(), caller.environment['HOME'] || homedir()])];
    const context = { bounds, homes, stateFolder, privateFolder: folder };
    const planned = await planRules(context, this.#scanner);
    const held = process.platform === 'linux' ? this.#standIns.hold(planned) : undefined;
    try {
      const environment = { ...request.environment, ...variables, ...chosenVariables };
      const program = await this.#wrap({ ...request, environment }, held?.rules ?? planned);
      return { program, release: held?.release };
    } catch (error) {
      held?.release();
      throw error;
    }
  }

  expire(before: number): Promise<void> {
    return expirePrivateFolders(this.#privateFolders, before);
  }

  #wrap(program: Program, rules: Rule[]): Promise<Program> | Program {
    if (process.platform === 'darwin') return inSeatbelt(program, rules);
    return inBubblewrap(program, rules, this.#deps.helper);
  }

  async #runTest(): Promise<string | undefined> {
    const why =
      findMissingRequirement(this.#deps.helper) ??
      (await proveConfinement((program, rules) => this.#wrap(program, rules)).then(
        () => undefined,
        (error: Error) => explainFailedTest(error.message),
      ));
    if (why) setTimeout(() => (this.#test = undefined), retestAfterMs).unref();
    return (this.lastProblem = why && `The sandbox is not available. ${why}`);
  }
}
