import path from 'node:path';
import { type AccessRequest, covers, type Level } from '../../contract/access.ts';
import { Failure } from '../failure.ts';
import { listDamage } from '../store/damaged.ts';
import type { PreferenceStore } from '../store/preferences.ts';
import { waitAtMost } from '../wait.ts';
import { approvalCommand } from './approval-command.ts';
import { type Caller, scopeOf } from './caller.ts';
import { findDefaultRoot } from './default-root.ts';
import { Gate } from './gate.ts';
import { isFolder, isInside, realPathOf } from './paths.ts';
import { isTooBroad } from './project.ts';
import { secretTest } from './protected-paths.ts';
import { Reach } from './reach.ts';
import type { Requests } from './requests.ts';
import type { RootStore } from './root-store.ts';

const answerLimitMs = 20_000;

interface AccessParts {
  stateFolder: string;
  roots: RootStore;
  requests: Requests;
  preferences: PreferenceStore;
  /** Without a desktop nobody sees a request arrive, so calls do not wait for the answer. */
  hasDesktop: boolean;
}

export interface Need {
  level: Level;
  /** Absolute, or relative to the default root, which it defaults to. */
  folder?: string | undefined;
  /** Where in the folder the level is needed, if not in all of it. */
  paths?: string[];
}

/** Decides what a connection may do, and asks the person when a call needs more. */
export class Access {
  /** Set by the locks, which are opened later. */
  lockObjection: ((caller: Caller, place: string) => string | undefined) | undefined;
  readonly #parts: AccessParts;
  readonly #reaches = new WeakMap<Caller, Reach>();
  #secrets: { patterns: string[]; test: (place: string) => boolean } | undefined;

  constructor(parts: AccessParts) {
    this.#parts = parts;
  }

  reach(caller: Caller): Reach {
    const approved = this.#parts.roots.all;
    let reach = this.#reaches.get(caller);
    if (reach?.approved !== approved)
      this.#reaches.set(caller, (reach = new Reach(approved, caller)));
    return reach;
  }

  holds(caller: Caller, place: string, level: Level): boolean {
    return covers(this.reach(caller).rootAt(place)?.level, level);
  }

  /** Resolves once the need is met, which may take the person's approval. */
  async enter(caller: Caller, need: Need, signal: AbortSignal): Promise<Gate> {
    const { folder = '.', level, paths = [] } = need;
    const base = path.isAbsolute(folder) ? '' : await this.#defaultRoot(caller, level, signal);
    const root = realPathOf(path.resolve(base, folder));
    const inner = paths
      .map((each) => path.resolve(root, each))
      .filter((each) => isInside(root, each));

    if (inner.length === 0 || !this.holds(caller, root, 'read')) {
      await this.#require(caller, root, level, signal);
    }
    for (const place of inner) {
      if (!this.holds(caller, place, level)) await this.#require(caller, place, level, signal);
    }
    if (!isFolder(root)) throw missingFolder(root);
    return this.gate(caller, root);
  }

  /** A gate that asks for nothing: it lets through what is approved already. */
  gate(caller: Caller, root: string): Gate {
    return new Gate(caller, root, {
      stateFolder: this.#parts.stateFolder,
      rootAt: (place) => this.reach(caller).rootAt(place),
      isSecret: (place) => this.#isSecret(place),
      lockOn: (place) => this.lockObjection?.(caller, place),
    });
  }

  /** For what the person does in the window or a terminal. It needs no approval, and no tool gets it. */
  personGate(root: string): Gate {
    const person: Caller = {
      id: 'person',
      client: 'You',
      pid: process.pid,
      environment: {},
      workingFolder: root,
      project: undefined,
      namedFolders: [],
    };
    return new Gate(person, root, {
      stateFolder: this.#parts.stateFolder,
      rootAt: () => ({ path: root, level: 'full', shared: false, scopes: [] }),
      isSecret: (place) => this.#isSecret(place),
    });
  }

  #isSecret(place: string): boolean {
    const patterns = this.#parts.preferences.values.secretFiles;
    if (this.#secrets?.patterns !== patterns)
      this.#secrets = { patterns, test: secretTest(patterns) };
    return this.#secrets.test(place);
  }

  async #defaultRoot(caller: Caller, level: Level, signal: AbortSignal): Promise<string> {
    const find = (): string | undefined =>
      findDefaultRoot(caller, this.reach(caller).folders, level === 'read');
    const root = find();
    if (root) return root;
    await this.#ask(caller, null, level, () => this.reach(caller).folders.length > 0, signal);
    return this.#defaultRoot(caller, level, signal);
  }

  async #require(caller: Caller, place: string, level: Level, signal: AbortSignal): Promise<void> {
    if (isInside(this.#parts.stateFolder, place)) {
      throw new Failure('protected', "Tools never touch Deckhand's state folder.");
    }
    const isMet = (): boolean => this.holds(caller, place, level);
    if (!isMet()) await this.#ask(caller, this.#folderToAsk(caller, place), level, isMet, signal);
  }

  /** The folder that the person would think of: the root, named folder or project around `place`. */
  #folderToAsk(caller: Caller, place: string): string {
    const { namedFolders, project } = caller;
    const named = namedFolders.find((folder) => isInside(folder, place));
    if (namedFolders.length > 0 && !named) {
      throw new Failure(
        'approval_required',
        `${place} is outside the folders that this connection was launched with: ${namedFolders.join(', ')}. Only the user can change them, in the client's configuration.`,
      );
    }
    const around = [this.reach(caller).rootAt(place)?.path, named, project];
    const folder =
      around.find((each) => each && isInside(each, place) && !isTooBroad(each)) ?? place;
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
    const { roots, requests, hasDesktop } = this.#parts;
    const wish = { folder, level, scope: scopeOf(caller), client: caller.client };
    const closed = roots.isRefused(wish) ? undefined : requests.raise(wish, isMet);
    if (closed && hasDesktop) await waitAtMost(closed, answerLimitMs, signal);
    if (!isMet()) throw this.#notApproved(wish);
  }

  #notApproved(wish: Omit<AccessRequest, 'id'>): Failure {
    const { roots, stateFolder, hasDesktop } = this.#parts;
    const wanted = `"${wish.level}" access to ${wish.folder ?? 'a folder'}`;
    const advice = roots.isRefused(wish)
      ? `The user refused ${wanted}. Do not ask again. To allow it after all, they can run:`
      : `This call needs ${wanted}. Ask the user to ${hasDesktop ? "approve it in Deckhand's tray, or to " : ''}run:`;
    const sentences = [...listDamage(stateFolder), advice, approvalCommand(wish)];
    return new Failure('approval_required', sentences.join(' '));
  }
}

function missingFolder(folder: string): Failure {
  return new Failure('not_found', `${folder} is missing or is not a folder. Name another root.`);
}
