import path from 'node:path';
import { TimeSlice } from '../../../platform/async.ts';
import { gitFolderOf, readGitIndex, type GitIndex } from '../../disk/git-index.ts';
import { stampOf } from '../../disk/stamp.ts';
import { statOf } from '../../disk/stat.ts';
import { trackedFolders } from '../../tree/ignore-rules.ts';
import { listWithRipgrep } from './ripgrep.ts';
import { walkArguments } from './walk-arguments.ts';

const maxCached = 8;

interface Unlisted {
  index: GitIndex;
  /** The stamps of the ignore files. */
  rules: string;
  files: string[];
}

const cache = new Map<string, Unlisted>();

/** The files that git tracks and ripgrep's walk would miss, since a rule names them. Some may be gone. */
export async function trackedButIgnored(workTree: string, signal: AbortSignal): Promise<string[]> {
  const index = readGitIndex(workTree);
  if (index.size === 0) return [];
  const rules = await stampsOfRules(workTree, index);
  const known = cache.get(workTree);
  const isValid =
    known?.rules === rules &&
    (known.index === index || index.keys().every((file) => known.index.has(file)));
  const files = isValid
    ? known.files.filter((file) => index.has(file))
    : await findUnlisted(workTree, index, signal);
  cache.delete(workTree);
  cache.set(workTree, { index, rules, files });
  for (const oldest of cache.keys().take(Math.max(0, cache.size - maxCached))) cache.delete(oldest);

  const found: string[] = [];
  for (const filePath of files.map((file) => path.join(workTree, file))) {
    const isSubmodule = statOf(filePath)?.isDirectory() && statOf(path.join(filePath, '.git'));
    for (const each of isSubmodule ? await trackedButIgnored(filePath, signal) : [filePath])
      found.push(each);
  }
  return found;
}

async function findUnlisted(
  workTree: string,
  index: GitIndex,
  signal: AbortSignal,
): Promise<string[]> {
  const unlisted = new Set(index.keys());
  await listWithRipgrep(
    workTree,
    ['--files', ...walkArguments('repository'), '.'],
    signal,
    (file) => unlisted.delete(file),
  );
  // The index is data, and a command can put any path in it.
  return [...unlisted].filter((file) => !/(^|\/)(\.\.|\.git|)(\/|$)/.test(file));
}

async function stampsOfRules(workTree: string, index: GitIndex): Promise<string> {
  const stampAt = (filePath: string): string => {
    const stats = statOf(filePath);
    // One that is too fresh to be trusted never compares equal.
    return stats ? `${filePath} ${stampOf(stats) > 0 ? stampOf(stats) : performance.now()}` : '';
  };
  let stamps =
    stampAt(path.join(gitFolderOf(workTree), 'info/exclude')) + stampAt(`${workTree}/.gitignore`);
  const timeSlice = new TimeSlice();
  for (const folder of trackedFolders(index)) {
    stamps += stampAt(`${workTree}/${folder}/.gitignore`);
    if (timeSlice.isDue) await timeSlice.yieldIfDue();
  }
  return stamps;
}
