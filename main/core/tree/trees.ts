import path from 'node:path';
import { foldName } from '../../platform/file-names.ts';
import { pathAndParents } from '../../platform/paths.ts';
import type { HostEvents } from '../access/events.ts';
import { hasSelfRunningName, selfRunningNames } from '../access/protected-paths.ts';
import type { PreferenceStore } from '../store/preferences.ts';
import { LiveTree } from './live-tree.ts';

const lingerMs = 30_000;

interface TreesDependencies {
  stateFolder: string;
  /** Whether an ignored folder was covered in full when its root was last recorded. */
  wasCovered: (folder: string) => boolean;
  preferences: PreferenceStore;
  events: HostEvents;
}

export interface TreeLease extends Disposable {
  tree: LiveTree;
}

/** The live trees that are in use, one for each root. */
export class Trees {
  readonly #deps: TreesDependencies;
  readonly #open = new Map<string, { tree: LiveTree; users: number; closing?: NodeJS.Timeout }>();

  constructor(deps: TreesDependencies) {
    this.#deps = deps;
    deps.events.on('settings', () => {
      for (const { tree } of this.#open.values()) tree.rescan();
    });
  }

  /** The tree is empty until it is synced. It stays a while after its last use. */
  lease(root: string): TreeLease {
    const open = this.#open.get(root) ?? { tree: this.#create(root), users: 0 };
    this.#open.set(root, open);
    clearTimeout(open.closing);
    open.users += 1;
    return {
      tree: open.tree,
      [Symbol.dispose]: () => {
        if ((open.users -= 1) === 0)
          open.closing = setTimeout(() => this.#close(root), lingerMs).unref();
      },
    };
  }

  /** The root of the outermost open tree that holds the folder. */
  rootAround(folder: string): string | undefined {
    return [...pathAndParents(folder)].findLast((each) => this.#open.has(each));
  }

  /** Frees a tree at once. One that is in use only by `force`, which makes its `sync` fail. */
  discard(root: string, force = false): void {
    if (force || this.#open.get(root)?.users === 0) this.#close(root);
  }

  close(): void {
    for (const root of this.#open.keys()) this.#close(root);
  }

  #create(root: string): LiveTree {
    const { stateFolder, wasCovered, preferences } = this.#deps;
    const isSelfRunning = (filePath: string): boolean => hasSelfRunningName(root, filePath);
    return new LiveTree(root, {
      skipped: stateFolder,
      notices: (filePath) =>
        ['.git', 'HEAD'].includes(path.basename(filePath)) ||
        isSelfRunning(filePath) ||
        preferences.hasSecretName(filePath, root),
      keeps: (folder) =>
        selfRunningNames.has(foldName(path.basename(folder))) || wasCovered(folder),
    });
  }

  #close(root: string): void {
    const open = this.#open.get(root);
    this.#open.delete(root);
    clearTimeout(open?.closing);
    open?.tree.close();
  }
}
