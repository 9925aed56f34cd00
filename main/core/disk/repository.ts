import { hash } from 'node:crypto';
import {
  constants,
  lchownSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import path from 'node:path';
import { TimeSlice } from '../../platform/async.ts';
import { isMissing } from '../../platform/errors.ts';
import { childPath, isFolder } from '../../platform/paths.ts';
import type { RepositoryVersion } from './entry.ts';
import { statOf } from './stat.ts';

export function readRepository(gitFolder: string): RepositoryVersion {
  const loose = isFolder(path.join(gitFolder, 'refs'))
    ? readdirSync(path.join(gitFolder, 'refs'), { recursive: true, encoding: 'utf8' })
    : [];
  const names = ['HEAD', 'packed-refs', ...loose.toSorted().map((name) => path.join('refs', name))];
  const refs = names.map((name) => [name, readGitFile(gitFolder, name)]).filter(([, text]) => text);
  return { kind: 'repository', refs: hash('sha1', JSON.stringify([isIntact(gitFolder), refs])) };
}

/** Whether git would take it for a repository. */
export function isIntact(gitFolder: string): boolean {
  return ['HEAD', 'objects', 'refs'].every((name) => statOf(path.join(gitFolder, name)));
}

export function hasObjects(gitFolder: string): boolean {
  const objects = path.join(gitFolder, 'objects');
  const holdsAny = (name: string): boolean =>
    name !== 'info' &&
    isFolder(path.join(objects, name)) &&
    readdirSync(path.join(objects, name)).length > 0;
  return isFolder(objects) && readdirSync(objects).some(holdsAny);
}

/** Whether a repository has every object file that another has. */
export function hasObjectsOf(gitFolder: string, other: string): boolean {
  const objects = path.join(other, 'objects');
  if (!isFolder(objects)) return true;
  const names = readdirSync(objects, { recursive: true, encoding: 'utf8' });
  return names.every(
    (name) => !/[\da-f]{38}/.test(name) || statOf(path.join(gitFolder, 'objects', name)),
  );
}

/** The branch and commit that HEAD is on, as in "main at 1a2b3c4". */
export function describeHead(gitFolder: string): string {
  const head = readGitFile(gitFolder, 'HEAD').trim();
  const ref = /^ref: (refs\/[^\0]*)/.exec(head)?.[1];
  if (!ref || ref.includes('..')) return head.slice(0, 7);
  const isOfRef = (line: string): boolean => line.endsWith(` ${ref}`);
  const commit =
    readGitFile(gitFolder, ref) || readGitFile(gitFolder, 'packed-refs').split('\n').find(isOfRef);
  const branch = ref.replace('refs/heads/', '');
  return commit ? `${branch} at ${commit.slice(0, 7)}` : branch;
}

/** Empty unless it is a regular file. */
export function readGitFile(gitFolder: string, name: string): string {
  const file = path.join(gitFolder, name);
  try {
    return statOf(file)?.isFile() ? readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}

/** Git replaces its files instead of rewriting them, so a hard link is as good as a copy. */
export async function linkOrCopy(from: string, to: string): Promise<void> {
  const stats = lstatSync(from);
  if (stats.isSymbolicLink()) return symlinkSync(readlinkSync(from), to);
  if (!stats.isFile()) return;
  try {
    linkSync(from, to);
  } catch (error) {
    if (isMissing(error)) throw error;
    await copyFile(from, to, constants.COPYFILE_FICLONE);
  }
}

export async function copyRepository(
  from: string,
  to: string,
  timeSlice = new TimeSlice(),
): Promise<void> {
  const { mode, uid, gid } = lstatSync(from);
  mkdirSync(to, { mode: mode | 0o700 });
  if (process.getuid?.() === 0) lchownSync(to, uid, gid);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [childPath(from, entry.name), childPath(to, entry.name)];
    await (entry.isDirectory()
      ? copyRepository(source, target, timeSlice)
      : linkOrCopy(source, target));
    await timeSlice.yieldIfDue();
  }
}
