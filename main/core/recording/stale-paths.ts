import path from 'node:path';
import type { Folder } from '../tree/folder.ts';
import type { TreeListener } from '../tree/live-tree.ts';

/** The parts of a live tree that have yet to be compared with its snapshot. */
export class StalePaths {
  /** For each folder, its names and whether each was written to, or `all`. */
  readonly byFolder = new Map<Folder, Map<string, boolean> | 'all'>();
  /** For each `.git`, the folders in it that changed. */
  readonly inRepositories = new Map<Folder, Set<Folder>>();
  /** Ignored folders and `node_modules` in which something changed. */
  readonly uncovered = new Set<string>();
  readonly #known = new WeakSet<Folder>();

  get isEmpty(): boolean {
    return this.byFolder.size === 0 && this.uncovered.size === 0;
  }

  readonly note: TreeListener = (folder, name, isWritten) => {
    if (folder.coverage === 'full')
      return name === '' ? this.#noteListed(folder) : this.#add(folder, name, isWritten);
    const { top } = folder;
    if (top.coverage === 'git' && top.parent) {
      this.inRepositories.set(top, (this.inRepositories.get(top) ?? new Set()).add(folder));
      this.#add(top.parent, path.basename(top.path), true);
    } else if (this.#known.has(top) && (name !== '' || folder.watch === undefined)) {
      this.uncovered.add(top.path);
    }
  };

  /** From now on, a change inside this uncovered folder is a loss. Until now it was being made. */
  markKnown(folder: Folder): void {
    this.#known.add(folder);
  }

  markAll(root: Folder): void {
    for (const folder of root.walk((each) => each.coverage === 'full'))
      this.byFolder.set(folder, 'all');
    this.inRepositories.clear();
  }

  /** It has just become readable or covered, so its own row changes too. */
  #noteListed(folder: Folder): void {
    this.byFolder.set(folder, 'all');
    if (folder.parent) this.#add(folder.parent, path.basename(folder.path), false);
  }

  #add(folder: Folder, name: string, isWritten: boolean): void {
    const names = this.byFolder.get(folder) ?? new Map<string, boolean>();
    if (names !== 'all')
      this.byFolder.set(folder, names.set(name, isWritten || names.get(name) === true));
  }
}
