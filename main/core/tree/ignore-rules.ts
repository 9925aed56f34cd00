import ignore, { type Ignore } from 'ignore';
import { childPath, displayPath, pathAndParents } from '../../platform/paths.ts';
import { mebibyte } from '../../platform/units.ts';
import { isTooBroad } from '../access/project.ts';
import { gitFolderOf, readGitIndex, type GitIndex } from '../disk/git-index.ts';
import { readGitFile } from '../disk/repository.ts';
import { statOf } from '../disk/stat.ts';

/** The library's patterns backtrack, so one with more stars than this could stall the host. */
const maxStars = 7;
const maxFileChars = mebibyte;

/** The `.gitignore` rules that apply in one folder: its own, and those of the folders above it. */
export class IgnoreRules {
  /** The top of the repository that the folder is in. */
  readonly workTree: string | undefined;
  readonly #layers: { folder: string; rules: Ignore }[];

  private constructor(workTree: string | undefined, layers: { folder: string; rules: Ignore }[]) {
    this.workTree = workTree;
    this.#layers = layers;
  }

  /** Those from above a root, if it lies inside a project's repository. */
  static above(root: string): IgnoreRules {
    const folders = [...pathAndParents(root)].slice(1);
    const top = folders.findIndex((folder) => statOf(childPath(folder, '.git')));
    // A repository of dotfiles in the home folder says nothing about the projects below it.
    const inRepository =
      top === -1 || isTooBroad(folders[top] ?? '') ? [] : folders.slice(0, top + 1);
    return inRepository.reduceRight(
      (rules, folder) => rules.inside(folder, folder === folders[top]),
      new IgnoreRules(undefined, []),
    );
  }

  /** The rules in a subfolder. A nested repository starts afresh. */
  inside(folder: string, isWorkTree: boolean): IgnoreRules {
    const texts = [
      isWorkTree ? readGitFile(gitFolderOf(folder), 'info/exclude') : '',
      readGitFile(folder, '.gitignore'),
    ];
    const lines = texts.join('\n').slice(0, maxFileChars).replaceAll('\uFEFF', '').split(/\r?\n/);
    const rules = ignore({ ignorecase: false, allowRelativePaths: true });
    rules.add(lines.filter((line) => line.split(/\*+/).length <= maxStars));
    const layers = [...(isWorkTree ? [] : this.#layers), { folder, rules }];
    return new IgnoreRules(isWorkTree ? folder : this.workTree, layers);
  }

  ignores(filePath: string, isFolder: boolean): boolean {
    for (const { folder, rules } of this.#layers.toReversed()) {
      const { ignored, unignored } = rules.test(
        displayPath(folder, filePath) + (isFolder ? '/' : ''),
      );
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  /** Whether git tracks a file in the folder, though a rule may name it. */
  tracksFilesIn(folder: string): boolean {
    if (!this.workTree) return false;
    return trackedFolders(readGitIndex(this.workTree)).has(displayPath(this.workTree, folder));
  }
}

const folderSets = new WeakMap<GitIndex, Set<string>>();

export function trackedFolders(index: GitIndex): Set<string> {
  let folders = folderSets.get(index);
  if (folders) return folders;
  folderSets.set(index, (folders = new Set()));
  for (const file of index.keys()) {
    for (let end = file.lastIndexOf('/'); end > 0; end = file.lastIndexOf('/', end - 1)) {
      if (folders.size === folders.add(file.slice(0, end)).size) break;
    }
  }
  return folders;
}
