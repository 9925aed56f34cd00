import path from 'node:path';
import { covers, type Level } from '../../contract/access.ts';
import { Failure } from '../../platform/errors.ts';
import { isUnusableName } from '../../platform/file-names.ts';
import { childPath, displayPath, isInside, linkTarget } from '../../platform/paths.ts';
import type { SecretTest } from '../text/secret-patterns.ts';
import type { Caller } from './caller.ts';
import type { Root } from './effective-level.ts';
import { isInGitFolder, selfRunningTest } from './protected-paths.ts';
import { resolvePath } from './resolve-path.ts';

/**
 * `look` only tests whether a path exists, and `create` writes to one that does not. `restore` puts
 * back what was there, which a protected name does not prevent.
 */
export type Intent = 'look' | 'read' | 'create' | 'change' | 'restore';

/** By path, the level needed to see a call's stored result. */
export type RequiredLevels = Record<string, Level>;

export interface PathGuardRules {
  /** Never accessible, even inside a root. */
  stateFolder?: string;
  rootAt(filePath: string): Root | undefined;
  isSecret: SecretTest;
  /** Describes another connection's lock on the path, if there is one. */
  lockOn?(filePath: string): string | undefined;
}

/** Resolves and checks every path that one call touches. */
export class PathGuard {
  readonly caller: Caller;
  /** The folder that the call's paths are relative to. */
  readonly root: string;
  readonly demands: RequiredLevels;
  readonly #rules: PathGuardRules;
  readonly #folders = new Map<string, string>();
  readonly #selfRunningTests = new Map<string, (filePath: string) => boolean>();

  constructor(caller: Caller, root: string, rules: PathGuardRules) {
    this.caller = caller;
    this.root = root;
    this.demands = { [root]: 'read' };
    this.#rules = rules;
  }

  /** Follows `..` and symlinks, which must end in a folder in reach. */
  resolve(given: string): string {
    const filePath = resolvePath(this.root, given);
    if (isInside(this.root, filePath)) return filePath;
    const root = this.#rules.rootAt(filePath);
    if (!root) {
      const text = `"${given}" leads outside the approved folders. Relative paths start at ${this.root}; to ask for another folder, pass it as root.`;
      throw new Failure('invalid_path', text);
    }
    this.include(root.path);
    return filePath;
  }

  /** For a step that acts on a symlink itself, as `rm` and `mv` do. */
  resolveEntry(given: string): string {
    const { dir: folder, base: name } = path.parse(given);
    const link = name === '..' ? undefined : path.join(resolvePath(this.root, folder), name);
    if (!link || linkTarget(link) === undefined) return this.resolve(given);
    return path.join(this.resolve(folder), name);
  }

  /**
   * A quicker `resolve` that caches each folder and does not check the last name for a symlink.
   * Safe only if `openNoFollow` then opens the path.
   */
  resolveUnchecked(given: string): string {
    const { dir: folder, base: name } = path.parse(given);
    if (name === '..' || name === '.' || name === '~') return this.resolve(given);
    let real = folder === '' ? this.root : this.#folders.get(folder);
    if (real === undefined) this.#folders.set(folder, (real = this.resolve(folder)));
    return childPath(real, name);
  }

  display(filePath: string): string {
    return displayPath(this.root, filePath);
  }

  check(filePath: string, intent: Intent): void {
    const failure = this.#denial(filePath, intent);
    if (failure) throw failure;
  }

  allows(filePath: string, intent: Intent): boolean {
    return this.#denial(filePath, intent) === undefined;
  }

  /** Records that the call's result includes data from another folder. */
  include(folder: string): void {
    this.demands[folder] ??= 'read';
  }

  hasLevels(demands: RequiredLevels): boolean {
    return Object.entries(demands).every(([filePath, level]) =>
      covers(this.#rules.rootAt(filePath)?.level, level),
    );
  }

  /**
   * Checks again just before the call takes effect, since access may have been revoked meanwhile.
   */
  confirm(changed: string[]): void {
    for (const filePath of changed) this.check(filePath, 'restore');
    if (this.hasLevels(this.demands)) return;
    throw new Failure('approval_required', `Access to ${this.root} was withdrawn during the call.`);
  }

  #denial(filePath: string, intent: Intent): Failure | undefined {
    const refuse = (code: string, why: string): Failure =>
      new Failure(code, `${this.display(filePath)} ${why}.`);
    const { stateFolder } = this.#rules;
    if (stateFolder && isInside(stateFolder, filePath)) {
      return refuse('protected', "is in Deckhand's state folder, which tools never touch");
    }
    const writes = intent !== 'look' && intent !== 'read';
    const needed = writes ? 'write' : 'read';
    const root = this.#rules.rootAt(filePath);
    if (!root || !covers(root.level, needed)) {
      return refuse('approval_required', `is not in a folder approved at the level "${needed}"`);
    }
    if (writes && intent !== 'restore' && isInGitFolder(filePath)) {
      return refuse('protected', 'is part of .git, which file tools never change; use git');
    }
    if (
      writes &&
      filePath
        .slice(root.path.length)
        .split(path.sep)
        .some((name) => isUnusableName(name))
    ) {
      return refuse('invalid_path', 'is not a name that a file can have on Windows');
    }
    const lock = writes && this.#rules.lockOn?.(filePath);
    if (lock) return refuse('locked', `is locked: ${lock}`);
    const isSecret =
      (intent === 'read' || intent === 'change') &&
      this.#rules.isSecret(filePath, this.#baseOf(filePath, root));
    if (root.level === 'full') {
      if (isSecret) this.demands[filePath] = 'full';
      return undefined;
    }
    if (isSecret) return refuse('protected', 'may hold secrets, so it needs the level "full"');
    if (writes && intent !== 'restore' && this.#isSelfRunning(filePath, root)) {
      return refuse('protected', 'can make programs run later, so it needs the level "full"');
    }
    return undefined;
  }

  /** Protected names count below this folder, so a project may itself lie under such a name. */
  #baseOf(filePath: string, root: Root): string {
    const { project } = this.caller;
    return project && isInside(project, filePath) ? project : root.path;
  }

  #isSelfRunning(filePath: string, root: Root): boolean {
    const base = this.#baseOf(filePath, root);
    let test = this.#selfRunningTests.get(base);
    if (!test) this.#selfRunningTests.set(base, (test = selfRunningTest(base)));
    return test(filePath);
  }
}
