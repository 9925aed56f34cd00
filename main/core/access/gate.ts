import path from 'node:path';
import { covers, type Level, type Root } from '../../contract/access.ts';
import { Failure } from '../failure.ts';
import type { Caller } from './caller.ts';
import { isInside, shownPath } from './paths.ts';
import { isInGitFolder, selfRunningTest } from './protected-paths.ts';
import { resolveInRoot } from './resolve-path.ts';
import { isUnusableName } from './spelling.ts';

/** `look` learns only whether a path exists; `create` is for a path that does not. */
export type Intent = 'look' | 'read' | 'create' | 'change';

/** The levels that it takes to see what a call returned, by path. */
export type Demands = Record<string, Level>;

export interface GateRules {
  /** Closed, whatever the roots say. */
  stateFolder?: string;
  rootAt(place: string): Root | undefined;
  isSecret(place: string): boolean;
  /** Names the lock of another connection that binds a place, if one does. */
  lockOn?(place: string): string | undefined;
}

/** One call's way to the disk: every path that it touches is resolved and checked here. */
export class Gate {
  readonly caller: Caller;
  /** The folder that the call's paths are relative to. */
  readonly root: string;
  readonly demands: Demands;
  readonly #rules: GateRules;
  readonly #folders = new Map<string, string>();
  readonly #selfRunningTests = new Map<string, (place: string) => boolean>();

  constructor(caller: Caller, root: string, rules: GateRules) {
    this.caller = caller;
    this.root = root;
    this.demands = { [root]: 'read' };
    this.#rules = rules;
  }

  resolve(given: string): string {
    return resolveInRoot(this.root, given);
  }

  /**
   * What `resolve` would give, unless the last name is a symlink or a folder has changed during the
   * call. It looks at each folder once. Use it only where `openReal` then proves the path.
   */
  presume(given: string): string {
    const { dir: folder, base: name } = path.parse(given);
    if (name === '..') return this.resolve(given);
    let real = folder === '' ? this.root : this.#folders.get(folder);
    if (real === undefined) this.#folders.set(folder, (real = this.resolve(folder)));
    return path.join(real, name);
  }

  show(place: string): string {
    return shownPath(this.root, place);
  }

  check(place: string, intent: Intent): void {
    const failure = this.#objection(place, intent);
    if (failure) throw failure;
  }

  allows(place: string, intent: Intent): boolean {
    return this.#objection(place, intent) === undefined;
  }

  /** Notes that the call's result draws on another folder too. */
  include(folder: string): void {
    this.demands[folder] ??= 'read';
  }

  meets(demands: Demands): boolean {
    return Object.entries(demands).every(([place, level]) =>
      covers(this.#rules.rootAt(place)?.level, level),
    );
  }

  /** For the moment before a call takes effect: the person may have stepped in since it began. */
  confirm(changed: string[]): void {
    for (const place of changed) this.check(place, 'create');
    if (this.meets(this.demands)) return;
    throw new Failure('approval_required', `Access to ${this.root} was withdrawn during the call.`);
  }

  #objection(place: string, intent: Intent): Failure | undefined {
    const refuse = (code: string, why: string): Failure =>
      new Failure(code, `${this.show(place)} ${why}.`);
    const { stateFolder } = this.#rules;
    if (stateFolder && isInside(stateFolder, place)) {
      return refuse('protected', "is in Deckhand's state folder, which tools never touch");
    }
    const writes = intent === 'create' || intent === 'change';
    const needed = writes ? 'write' : 'read';
    const root = this.#rules.rootAt(place);
    if (!root || !covers(root.level, needed)) {
      return refuse('approval_required', `is not in a folder approved at the level "${needed}"`);
    }
    if (writes && isInGitFolder(place)) {
      return refuse('protected', 'is part of .git, which file tools never change; use git');
    }
    if (
      writes &&
      place
        .slice(root.path.length)
        .split(path.sep)
        .some((name) => isUnusableName(name))
    ) {
      return refuse('invalid_path', 'is not a name that a file can have on Windows');
    }
    const lock = writes && this.#rules.lockOn?.(place);
    if (lock) return refuse('locked', `is locked: ${lock}`);
    const isSecret = (intent === 'read' || intent === 'change') && this.#rules.isSecret(place);
    if (root.level === 'full') {
      if (isSecret) this.demands[place] = 'full';
      return undefined;
    }
    if (isSecret) return refuse('protected', 'may hold secrets, so it needs the level "full"');
    if (writes && this.#isSelfRunning(place, root)) {
      return refuse('protected', 'can make programs run later, so it needs the level "full"');
    }
    return undefined;
  }

  #isSelfRunning(place: string, root: Root): boolean {
    const { project } = this.caller;
    const base = project && isInside(project, place) ? project : root.path;
    let test = this.#selfRunningTests.get(base);
    if (!test) this.#selfRunningTests.set(base, (test = selfRunningTest(base)));
    return test(place);
  }
}
