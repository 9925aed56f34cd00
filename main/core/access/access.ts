import path from 'node:path';
import type { AccessRequest, Level } from '../../contract/access.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import { isFolder, isInside, realPathOf } from '../../platform/paths.ts';
import { listDamage } from '../store/damaged.ts';
import type { PreferenceStore } from '../store/preferences.ts';
import { secretTest } from '../text/secret-patterns.ts';
import { approvalCommand } from './approval-command.ts';
import { scopeOf, type Caller } from './caller.ts';
import { findDefaultRoot } from './default-root.ts';
import type { Locks } from './locks.ts';
import { PathGuard } from './path-guard.ts';
import { isTooBroad } from './project.ts';
import type { Reach } from './reach.ts';
import type { Requests } from './requests.ts';
import type { RootStore } from './root-store.ts';

const answerTimeoutMs = 20_000;

interface AccessDependencies {
  stateFolder: string;
  roots: RootStore;
  requests: Requests;
  locks: Locks;
  preferences: PreferenceStore;
  /** Without a desktop nobody sees a request arrive, so calls do not wait for the answer. */
  hasDesktop: boolean;
}

export interface AccessNeed {
  level: Level;
  /** Absolute, or relative to the default root, which it defaults to. */
  folder?: string | undefined;
  /** Where in the folder the level is needed, if not in all of it. */
  paths?: string[];
}

/** Decides what a connection may do, and asks the person when a call needs more. */
export class Access {
  readonly #deps: AccessDependencies;
  #secrets: { patterns: string[]; test: (filePath: string) => boolean } | undefined;

  constructor(deps: AccessDependencies) {
    this.#deps = deps;
  }

  reach(caller: Caller): Reach {
    return this.#deps.roots.reachOf(caller);
  }

  hasLevel(caller: Caller, filePath: string, level: Level): boolean {
    return this.reach(caller).hasLevel(filePath, level);
  }

  /** Resolves once the need is met, which may take the person's approval. */
  async authorize(caller: Caller, need: AccessNeed, signal: AbortSignal): Promise<PathGuard> {
    const { folder = '.', level, paths = [] } = need;
    const base = path.isAbsolute(folder) ? '' : await this.#defaultRoot(caller, level, signal);
    const root = realPathOf(path.resolve(base, folder));
    const inner = paths
      .map((each) => path.resolve(root, each))
      .filter((each) => isInside(root, each));

    if (inner.length === 0 || !this.hasLevel(caller, root, 'read')) {
      await this.#require(caller, root, level, signal);
    }
    for (const filePath of inner) {
      if (!this.hasLevel(caller, filePath, level))
        await this.#require(caller, filePath, level, signal);
    }
    if (!isFolder(root)) throw missingFolder(root);
    return this.guard(caller, root);
  }

  /** A gate that asks for nothing: it lets through what is approved already. */
  guard(caller: Caller, root: string): PathGuard {
    return new PathGuard(caller, root, {
      stateFolder: this.#deps.stateFolder,
      rootAt: (filePath) => this.reach(caller).rootAt(filePath),
      isSecret: (filePath) => this.#isSecret(filePath),
      lockOn: (filePath) => this.#deps.locks.denial(caller, filePath),
    });
  }

  /** For what the person does in the window or a terminal. It needs no approval, and no tool gets it. */
  userGuard(root: string): PathGuard {
    const person: Caller = {
      id: 'person',
      client: 'You',
      pid: process.pid,
      environment: {},
      workingFolder: root,
      project: undefined,
      namedFolders: [],
    };
    return new PathGuard(person, root, {
      stateFolder: this.#deps.stateFolder,
      rootAt: () => ({ path: root, level: 'full', shared: false, scopes: [] }),
      isSecret: (filePath) => this.#isSecret(filePath),
    });
  }

  #isSecret(filePath: string): boolean {
    const patterns = this.#deps.preferences.values.secretFiles;
    if (this.#secrets?.patterns !== patterns)
      this.#secrets = { patterns, test: secretTest(patterns) };
    return this.#secrets.test(filePath);
  }

  async #defaultRoot(caller: Caller, level: Level, signal: AbortSignal): Promise<string> {
    const find = (): string | undefined =>
      findDefaultRoot(caller, this.reach(caller).folders, level === 'read');
    const root = find();
    if (root) return root;
    await this.#ask(caller, null, level, () => this.reach(caller).folders.length > 0, signal);
    return this.#defaultRoot(caller, level, signal);
  }

  async #require(
    caller: Caller,
    filePath: string,
    level: Level,
    signal: AbortSignal,
  ): Promise<void> {
    if (isInside(this.#deps.stateFolder, filePath)) {
      throw new Failure('protected', "Tools never touch Deckhand's state folder.");
    }
    const isMet = (): boolean => this.hasLevel(caller, filePath, level);
    if (!isMet())
      await this.#ask(caller, this.#folderToAsk(caller, filePath), level, isMet, signal);
  }

  /** The folder that the person would think of: the root, named folder or project around `filePath`. */
  #folderToAsk(caller: Caller, filePath: string): string {
    const { namedFolders, project } = caller;
    const named = namedFolders.find((folder) => isInside(folder, filePath));
    if (namedFolders.length > 0 && !named) {
      throw new Failure(
        'approval_required',
        `${filePath} is outside the folders that this connection was launched with: ${namedFolders.join(', ')}. Only the user can change them, in the client's configuration.`,
      );
    }
    const around = [this.reach(caller).rootAt(filePath)?.path, named, project];
    const folder =
      around.find((each) => each && isInside(each, filePath) && !isTooBroad(each)) ?? filePath;
    if (isTooBroad(folder)) {
      throw new Failure('protected', `An agent cannot ask for ${folder}. Name a project's folder.`);
    }
    if (!isFolder(folder)) throw missingFolder(folder);
    return folder;
  }

  async #ask(
    caller: Caller,
    folder: string | null,
    level: Level,
    isMet: () => boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const { roots, requests, hasDesktop } = this.#deps;
    const request = { folder, level, scope: scopeOf(caller), client: caller.client };
    const closed = roots.isRefused(request) ? undefined : requests.raise(request, isMet);
    if (closed && hasDesktop) await waitAtMost(closed, answerTimeoutMs, signal);
    if (!isMet()) throw this.#notApproved(request);
  }

  #notApproved(request: Omit<AccessRequest, 'id'>): Failure {
    const { roots, stateFolder, hasDesktop } = this.#deps;
    const wanted = `"${request.level}" access to ${request.folder ?? 'a folder'}`;
    const advice = roots.isRefused(request)
      ? `The user refused ${wanted}. Do not ask again. To allow it after all, they can run:`
      : `This call needs ${wanted}. Ask the user to ${hasDesktop ? "approve it in Deckhand's tray, or to " : ''}run:`;
    const sentences = [...listDamage(stateFolder), advice, approvalCommand(request)];
    return new Failure('approval_required', sentences.join(' '));
  }
}

function missingFolder(folder: string): Failure {
  return new Failure('not_found', `${folder} is missing or is not a folder. Name another root.`);
}
