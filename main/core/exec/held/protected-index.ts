import path from 'node:path';
import { TimeSlice } from '../../../platform/async.ts';
import { foldName } from '../../../platform/file-names.ts';
import { childPath, isInside } from '../../../platform/paths.ts';
import { selfRunningNames } from '../../access/protected-paths.ts';
import type { SecretTest } from '../../text/secret-patterns.ts';
import type { Folder } from '../../tree/folder.ts';
import type { LiveTree, TreeListener } from '../../tree/live-tree.ts';

/** Claude Code keeps whole checkouts here. Only the names inside each of them count. */
export const worktreesFolder = path.join('.claude', 'worktrees');
/** Their `*.pem` files are certificates that the packages need. */
const inPackages = /[\\/](site-packages|node_modules)[\\/]/;

/** The protected paths in a live tree, kept up to date from its events. */
export class ProtectedIndex {
  /** Files with a secret's name. */
  readonly secretNames = new Set<string>();
  /** Each `.vscode`, `.mcp.json` and the like, whether a file or a folder. */
  readonly selfRunning = new Set<string>();
  /** Each `.git`, and each `HEAD` outside one, which may be that of a bare repository. */
  readonly gitMarks = new Set<string>();
  /** When a program last began to change each repository's config, by `performance.now`. */
  readonly configWrites = new Map<string, number>();
  /** Further files and folders whose changes matter. */
  watched: string[] = [];
  /** Whether any of this, or a file in it, may have changed. */
  isDirty = true;
  readonly #tree: LiveTree;
  readonly #hasSecretName: SecretTest;
  readonly #isSelfRunning = new WeakMap<Folder, boolean>();
  #isFilled = false;

  constructor(tree: LiveTree, hasSecretName: SecretTest) {
    this.#tree = tree;
    this.#hasSecretName = hasSecretName;
  }

  async sync(): Promise<void> {
    await this.#tree.sync();
    if (!this.#isFilled) await this.#fill();
    for (const paths of this.isDirty ? [this.secretNames, this.selfRunning, this.gitMarks] : [])
      for (const each of paths)
        if (!this.#tree.folderAt(path.dirname(each))?.entries.has(path.basename(each)))
          paths.delete(each);
  }

  /** For when the names of secrets have changed. */
  reset(): void {
    this.#isFilled = false;
  }

  close(): void {
    this.#tree.listeners.delete(this.#note);
  }

  async #fill(): Promise<void> {
    this.#isFilled = this.isDirty = true;
    this.#tree.listeners.add(this.#note);
    const timeSlice = new TimeSlice();
    for (const folder of this.#tree.root.walk(
      ({ coverage }) => coverage === 'full' || coverage === 'ignored',
    )) {
      for (const name of folder.entries.keys()) this.#note(folder, name, false);
      if (timeSlice.isDue) await timeSlice.yieldIfDue();
    }
  }

  readonly #note: TreeListener = (folder, name) => {
    if (folder.coverage === 'packages') return;
    const filePath = childPath(folder.path, name);
    if (folder.coverage === 'git') {
      if (name === 'config.lock')
        this.configWrites.set(childPath(folder.path, 'config'), performance.now());
      this.isDirty ||= !/[\\/]objects[\\/][\da-f]{2}$/.test(folder.path);
      return;
    }
    const [entry, folded] = [folder.entries.get(name), foldName(name)];
    const isInSelfRunning = this.#isInSelfRunning(folder);
    const isSecret =
      typeof entry === 'number' &&
      this.#hasSecretName(filePath, this.#tree.root.path) &&
      !inPackages.test(filePath);
    const sets = [
      isSecret && this.secretNames,
      !isInSelfRunning && selfRunningNames.has(folded) && this.selfRunning,
      (folded === '.git' || name === 'HEAD') && this.gitMarks,
    ];
    for (const set of sets) if (set) this.isDirty = Boolean(set.add(filePath));
    // A folder that went may have held any of them, and one that came may complete a repository.
    this.isDirty ||=
      isInSelfRunning ||
      typeof entry !== 'number' ||
      this.watched.some((each) => isInside(each, filePath));
  };

  #isInSelfRunning(folder: Folder): boolean {
    let isIn = this.#isSelfRunning.get(folder);
    if (isIn !== undefined || !folder.parent) return isIn ?? false;
    isIn =
      !folder.parent.path.endsWith(path.sep + worktreesFolder) &&
      (selfRunningNames.has(foldName(path.basename(folder.path))) ||
        this.#isInSelfRunning(folder.parent));
    this.#isSelfRunning.set(folder, isIn);
    return isIn;
  }
}
