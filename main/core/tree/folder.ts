import { childPath } from '../../platform/paths.ts';
import type { IgnoreRules } from './ignore-rules.ts';

/**
 * How much the tree knows of a folder:
 * - `full`: every entry, with its stamp.
 * - `ignored`: its subfolders, and the files that the tree was told to notice.
 * - `packages`: its subfolders alone, as far as watches can be spared. This is `node_modules`.
 * - `git`: the same, for a `.git` and what is in it.
 */
export type Coverage = 'full' | 'ignored' | 'packages' | 'git';

/** A subfolder, or the stamp of anything else. */
export type TreeEntry = Folder | number;

export class Folder {
  readonly path: string;
  readonly parent: Folder | undefined;
  readonly entries = new Map<string, TreeEntry>();
  coverage: Coverage;
  rules: IgnoreRules;
  /** A rule names it or a folder above it. It may be covered in full all the same. */
  isIgnored = false;
  /** False until it has been listed, which fails if it cannot be read. */
  isListed = false;
  isRemoved = false;
  stamp = 0;
  watch: number | undefined;

  constructor(folder: string, parent: Folder | undefined, rules: IgnoreRules) {
    this.path = folder;
    this.parent = parent;
    this.rules = rules;
    this.coverage = parent?.coverage ?? 'full';
  }

  /** The outermost folder of the uncovered part that it is in, or itself. */
  get top(): Folder {
    return this.parent && this.parent.coverage !== 'full' ? this.parent.top : this;
  }

  /** Whether git ignores one of its entries. */
  ignores(name: string, isFolder = false): boolean {
    // A nested repository has its own say, even in a folder that the outer one ignores.
    if (this.isIgnored && this.rules.workTree !== this.path) return true;
    return this.rules.ignores(childPath(this.path, name), isFolder);
  }

  /** Itself and every folder below it that `enters` accepts, parents first. */
  *walk(enters: (folder: Folder) => boolean = () => true): Generator<Folder> {
    const folders: Folder[] = [this];
    for (const folder of folders) {
      yield folder;
      for (const entry of folder.entries.values())
        if (typeof entry !== 'number' && enters(entry)) folders.push(entry);
    }
  }
}
