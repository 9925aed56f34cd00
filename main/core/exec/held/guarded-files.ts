import { readdirSync, type Stats } from 'node:fs';
import path from 'node:path';
import { expandHome } from '../../../platform/home-path.ts';
import { childPath, isInside, realPathOf } from '../../../platform/paths.ts';
import { isTempName } from '../../disk/apply-changes.ts';
import { readGitFile } from '../../disk/repository.ts';
import { statOf } from '../../disk/stat.ts';
import { worktreesFolder, type ProtectedIndex } from './protected-index.ts';

/** Editors and agents keep these beside their settings, and rewrite them all the time. */
const dataFile = /\.((db|sqlite3?)(-\w+)?|ipch|log|lock)$/;
const gitControlNames = ['config', 'config.worktree', 'commondir', 'hooks'];

/** A file that git, an editor or an agent acts on without anyone asking. */
export interface GuardedFile {
  stats: Stats;
  /** The file itself, or the folder of such files that it is in. */
  top: string;
  /** Set for one of git's own files: the folder that has its `HEAD`, or the `.git` file itself. */
  repository?: string;
}

export interface GuardedFiles {
  files: Map<string, GuardedFile>;
  /** Every `top` that exists, even an empty folder. */
  tops: Set<string>;
  /** What the index does not know by its name: bare repositories, and what links and configs lead to. */
  unnamed: string[];
  gitFolders: Set<string>;
}

/** `repositories` are those outside the root that a sandbox can write to as well. */
export function listGuardedFiles(
  root: string,
  index: ProtectedIndex,
  repositories: string[],
): GuardedFiles {
  const found: GuardedFiles = {
    files: new Map(),
    tops: new Set(),
    unnamed: [],
    gitFolders: new Set(),
  };

  function addTop(top: string, repository?: string): void {
    const stats = tryTo(() => statOf(top));
    if (!stats || found.tops.has(top)) return;
    found.tops.add(top);
    const pending: [string, Stats | undefined][] = [[top, stats]];
    for (const [filePath, own] of pending) {
      if (own?.isDirectory()) {
        const inner = namesIn(filePath).map((name) => childPath(filePath, name));
        const isWorktrees = filePath.endsWith(path.sep + worktreesFolder);
        if (!isWorktrees)
          pending.push(
            ...inner.map((each): [string, Stats | undefined] => [each, tryTo(() => statOf(each))]),
          );
      } else if (own && !own.isSocket() && (repository !== undefined || !dataFile.test(filePath))) {
        found.files.set(filePath, { stats: own, top, ...(repository && { repository }) });
        if (own.isSymbolicLink()) follow(filePath);
      }
    }
  }

  function follow(given: string): void {
    const target = tryTo(() => realPathOf(given));
    // Guarding a whole work tree would hold every edit in it.
    if (
      !target ||
      target === root ||
      !isInside(root, target) ||
      index.gitMarks.has(childPath(target, '.git'))
    )
      return;
    found.unnamed.push(target);
    if (!found.files.has(target)) addTop(target);
  }

  function addGitFolder(folder: string, workTree: string): void {
    found.gitFolders.add(folder);
    for (const name of gitControlNames) addTop(childPath(folder, name), folder);
    for (const name of namesIn(childPath(folder, 'worktrees')))
      addGitFolder(path.join(folder, 'worktrees', name), workTree);
    addSubmodules(childPath(folder, 'modules'), workTree);
    for (const [, key, value = ''] of readGitFile(folder, 'config').matchAll(
      /^\s*(hookspath|path)\s*=\s*"?([^"\r\n]+)/gim,
    ))
      follow(path.resolve(key?.length === 4 ? folder : workTree, expandHome(value.trim())));
  }

  /** A submodule's name may have slashes, so its repository lies at any depth. */
  function addSubmodules(folder: string, workTree: string): void {
    for (const inner of namesIn(folder).map((name) => childPath(folder, name))) {
      if (hasAny(inner, ['HEAD', ...gitControlNames])) addGitFolder(inner, workTree);
      else addSubmodules(inner, workTree);
    }
  }

  for (const top of index.selfRunning) addTop(top);
  for (const mark of [...index.gitMarks, ...repositories]) {
    const folder = path.dirname(mark);
    if (path.basename(mark) === 'HEAD') {
      if (!hasAny(folder, ['objects', 'commondir'])) continue;
      found.unnamed.push(folder);
      addGitFolder(folder, folder);
    } else if (tryTo(() => statOf(mark))?.isDirectory()) addGitFolder(mark, folder);
    else addTop(mark, mark);
  }
  return found;
}

function hasAny(folder: string, names: string[]): boolean {
  return names.some((name) => tryTo(() => statOf(childPath(folder, name))));
}

/** Empty for anything but a real folder. */
function namesIn(folder: string): string[] {
  const names = tryTo(() => (statOf(folder)?.isDirectory() ? readdirSync(folder) : []));
  return names?.filter((name) => !isTempName(name)) ?? [];
}

/** What cannot be read here cannot be by git or an editor either. */
export function tryTo<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
