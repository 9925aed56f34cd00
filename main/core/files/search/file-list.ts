import path from 'node:path';
import { Mutex } from '../../../platform/async.ts';
import { childPath, displayPath, isInside, pathAndParents } from '../../../platform/paths.ts';
import { gitFolderOf, readGitIndex } from '../../disk/git-index.ts';
import { stampOf } from '../../disk/stamp.ts';
import { statOf } from '../../disk/stat.ts';
import type { LiveTree, TreeListener } from '../../tree/live-tree.ts';
import type { IndexedFile } from './content-index.ts';
import { listWithRipgrep } from './ripgrep.ts';
import { trackedButIgnored } from './tracked-files.ts';
import { walkArguments } from './walk-arguments.ts';

export interface Listed {
  /** What ripgrep's walk gives, by name. Some may have been replaced by symlinks since. */
  files: IndexedFile[];
  /** Whole paths. */
  tracked: string[];
}

/**
 * The files that a search of one folder covers. Ripgrep itself lists them, so they are always those
 * of its own walk. The live tree says which have changed, and when to list again.
 */
export class FileList {
  readonly #root: string;
  readonly #workTree: string | undefined;
  readonly #tree: LiveTree;
  readonly #mutex = new Mutex();
  #byName = new Map<string, IndexedFile>();
  #folders = new Set<string>();
  /** Ignored files that keep changing, such as logs, are known not to belong. */
  readonly #ignored = new Set<string>();
  readonly #unknown = new Set<string>();
  #listed: Listed | undefined;
  #isStale = true;
  #outerRules = '';
  #gitIndex: unknown;

  constructor(root: string, workTree: string | undefined, tree: LiveTree) {
    [this.#root, this.#workTree, this.#tree] = [root, workTree, tree];
    tree.listeners.add(this.#note);
  }

  /** As the disk is now. Undefined if the tree cannot vouch for that. */
  read(signal: AbortSignal): Promise<Listed | undefined> {
    return this.#mutex
      .run(async () => {
        const tree = this.#tree;
        // Without events, bringing the tree up to date takes longer than the search.
        if (!tree.isWatched) return undefined;
        await tree.sync();
        if (!tree.isWatched || tree.unreadable.size > 0) return undefined;
        const outerRules = this.#stampOuterRules();
        const isRelisted =
          this.#isStale || this.#unknown.size > 0 || outerRules !== this.#outerRules;
        this.#outerRules = outerRules;
        if (isRelisted) await this.#list(signal);
        const gitIndex = this.#workTree && readGitIndex(this.#workTree);
        if (this.#listed && this.#workTree && (isRelisted || gitIndex !== this.#gitIndex))
          this.#listed.tracked = await trackedButIgnored(this.#workTree, signal);
        this.#gitIndex = gitIndex;
        return this.#listed;
      })
      .catch((error: unknown) => {
        this.#isStale = true;
        throw error;
      });
  }

  close(): void {
    this.#tree.listeners.delete(this.#note);
  }

  async #list(signal: AbortSignal): Promise<void> {
    const unknown = [...this.#unknown];
    if (this.#isStale) this.#ignored.clear();
    this.#isStale = false;
    this.#unknown.clear();
    const byName = new Map<string, IndexedFile>();
    const args = ['--files', ...walkArguments(this.#workTree ? 'repository' : 'folder'), '.'];
    const errors = await listWithRipgrep(this.#root, args, signal, (name) =>
      byName.set(
        name,
        this.#byName.get(name) ?? {
          name,
          version: 1,
          indexed: 0,
          bytes: undefined,
          start: 0,
          size: 0,
        },
      ),
    );
    this.#byName = byName;
    const parents = new Set(byName.keys().map((name) => name.slice(0, name.lastIndexOf('/') + 1)));
    this.#folders = new Set(
      [...parents].flatMap((name) => [...pathAndParents(path.resolve(this.#root, name))]),
    );
    for (const name of unknown)
      if (!byName.has(name) && statOf(path.join(this.#root, name))?.isFile())
        this.#ignored.add(name);
    const isCovered = parents
      .values()
      .every((name) => this.#tree.folderAt(path.resolve(this.#root, name))?.coverage === 'full');
    const isExact =
      isCovered && errors.length === 0 && !byName.keys().some((name) => name.includes('\uFFFD'));
    this.#listed = isExact ? { files: [...byName.values()], tracked: [] } : undefined;
  }

  readonly #note: TreeListener = (folder, name) => {
    const filePath = childPath(folder.path, name);
    if (name === '' || !(isInside(this.#root, filePath) || isInside(filePath, this.#root))) return;
    // A nested repository's own rules, or what it tracks.
    if (folder.coverage === 'git')
      this.#isStale ||=
        name === 'exclude' || (name === 'index' && path.dirname(folder.path) !== this.#workTree);
    if (folder.coverage !== 'full') return;
    const [relative, entry] = [displayPath(this.#root, filePath), folder.entries.get(name)];
    const file = this.#byName.get(relative);
    if (file) file.version += 1;
    if (
      name === '.gitignore' ||
      name === '.git' ||
      this.#folders.has(filePath) ||
      (file && typeof entry !== 'number')
    )
      this.#isStale = true;
    else if (!file && typeof entry === 'number' && !this.#ignored.has(relative))
      this.#unknown.add(relative);
    else if (!file && typeof entry === 'object') this.#isStale ||= entry.coverage !== 'packages';
  };

  /** Those that may lie outside the tree. */
  #stampOuterRules(): string {
    const workTree = this.#workTree;
    if (!workTree) return '';
    const gitFolder = gitFolderOf(workTree);
    const above = [...pathAndParents(this.#root)]
      .slice(1)
      .filter((each) => isInside(workTree, each));
    const files = [
      ...above.map((each) => path.join(each, '.gitignore')),
      `${gitFolder}/info/exclude`,
      `${gitFolder}/../../info/exclude`,
    ];
    return files
      .map((each) => {
        const stats = statOf(each);
        return stats && (stampOf(stats) > 0 ? stampOf(stats) : performance.now());
      })
      .join();
  }
}
