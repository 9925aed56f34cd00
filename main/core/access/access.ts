import path from 'node:path';
import type { Level } from '../../contract/access.ts';
import { Failure } from '../../platform/errors.ts';
import { expandHome } from '../../platform/home-path.ts';
import { isFolder, isInside, pathAndParents } from '../../platform/paths.ts';
import type { Caller } from './caller.ts';
import { findDefaultRoot } from './default-root.ts';
import type { FolderRequests } from './folder-requests.ts';
import type { GrantStore } from './grant-store.ts';
import type { Locks } from './locks.ts';
import { PathGuard } from './path-guard.ts';
import { isTooBroad } from './project.ts';
import type { Reach } from './reach.ts';
import { resolvePath } from './resolve-path.ts';
import type { Secrets } from './secrets.ts';

interface AccessDependencies {
  stateFolder: string;
  grants: GrantStore;
  folderRequests: FolderRequests;
  locks: Locks;
  secrets: Secrets;
}

export interface AccessNeed {
  level: Level;
  /** What the call is trying to do, for the user who is asked. */
  purpose: string;
  /** Absolute, or relative to the default root, which it defaults to. */
  folder?: string | undefined;
  /** Where in the folder the level is needed, if not in all of it. */
  paths?: string[];
}

/** Decides what a connection may do, and asks the user when a call needs more. */
export class Access {
  readonly #deps: AccessDependencies;

  constructor(deps: AccessDependencies) {
    this.#deps = deps;
  }

  reach(caller: Caller): Reach {
    return this.#deps.grants.reachOf(caller);
  }

  hasLevel(caller: Caller, filePath: string, level: Level): boolean {
    return this.reach(caller).hasLevel(filePath, level);
  }

  /** Resolves once the need is met, which may take the user's approval. */
  async authorize(caller: Caller, need: AccessNeed, signal: AbortSignal): Promise<PathGuard> {
    const { level, paths = [] } = need;
    const folder = expandHome(need.folder ?? '.');
    const base = path.isAbsolute(folder) ? '' : await this.defaultRoot(caller, need, signal);
    const root = resolvePath(base, folder);
    const inner = paths
      .map((each) => path.resolve(root, expandHome(each)))
      .filter((each) => isInside(root, each) || this.hasLevel(caller, each, 'read'));

    if (inner.length === 0 || !this.hasLevel(caller, root, 'read')) {
      await this.#require(caller, root, need, signal);
    }
    for (const filePath of inner) {
      if (!this.hasLevel(caller, filePath, level))
        await this.#require(caller, filePath, need, signal);
    }
    if (!isFolder(root)) throw missingFolder(root);
    return this.guard(caller, root);
  }

  /** A guard that asks for nothing: it lets through what is approved already. */
  guard(caller: Caller, root: string): PathGuard {
    return new PathGuard(caller, root, {
      stateFolder: this.#deps.stateFolder,
      rootAt: (filePath) => this.reach(caller).rootAt(filePath),
      isSecret: this.#deps.secrets.isSecret,
      lockOn: (filePath) => this.#deps.locks.denial(caller, filePath),
    });
  }

  /** For what the user does in the window or a terminal. It needs no approval, and no tool gets it. */
  userGuard(root: string, { id, client } = { id: '', client: 'You' }): PathGuard {
    const person: Caller = {
      id,
      client,
      pid: process.pid,
      environment: {},
      workingFolder: root,
      project: undefined,
      namedFolders: [],
    };
    return new PathGuard(person, root, {
      stateFolder: this.#deps.stateFolder,
      rootAt: () => ({ path: root, level: 'full' }),
      isSecret: this.#deps.secrets.isSecret,
    });
  }

  /** The folder that relative paths start at. The user picks it for a client that has none. */
  async defaultRoot(caller: Caller, need: AccessNeed, signal: AbortSignal): Promise<string> {
    const root = findDefaultRoot(caller, this.reach(caller).folders, need.level === 'read');
    if (root) return root;
    await this.#deps.folderRequests.require({ ...need, caller, folder: null }, signal);
    return this.defaultRoot(caller, need, signal);
  }

  async #require(
    caller: Caller,
    filePath: string,
    need: AccessNeed,
    signal: AbortSignal,
  ): Promise<void> {
    if (isInside(this.#deps.stateFolder, filePath)) {
      throw new Failure('protected', "Tools never touch Deckhand's state folder.");
    }
    if (this.hasLevel(caller, filePath, need.level)) return;
    const folder = this.#folderToAsk(caller, filePath);
    await this.#deps.folderRequests.require({ ...need, caller, folder, filePath }, signal);
  }

  /** The innermost folder that the user would think of: a root, a named folder or a project. */
  #folderToAsk(caller: Caller, filePath: string): string {
    const { namedFolders, project } = caller;
    const named = namedFolders.find((folder) => isInside(folder, filePath));
    if (namedFolders.length > 0 && !named) {
      throw new Failure(
        'approval_required',
        `${filePath} is outside the folders that this connection was launched with: ${namedFolders.join(', ')}. Only the user can change them, in the client's configuration.`,
      );
    }
    const reach = this.reach(caller);
    const level = reach.levelAt(filePath);
    const isKnown = (folder: string): boolean =>
      folder === named ||
      folder === project ||
      // Where the present level begins. A grant further out would not change it.
      (reach.boundaries.includes(folder) && reach.levelAt(path.dirname(folder)) !== level) ||
      folder === reach.rootAt(filePath)?.path;
    const folder =
      pathAndParents(filePath).find((it) => isKnown(it) && !isTooBroad(it)) ?? filePath;
    if (isTooBroad(folder)) {
      throw new Failure('protected', `An agent cannot ask for ${folder}. Name a project's folder.`);
    }
    if (!isFolder(folder)) throw missingFolder(folder);
    return folder;
  }
}

function missingFolder(folder: string): Failure {
  return new Failure('not_found', `${folder} is missing or is not a folder. Name another root.`);
}
