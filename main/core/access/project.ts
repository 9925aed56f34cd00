import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { isInside, pathAndParents, realPathOf } from '../../platform/paths.ts';

/** Folders that hold the system, or everybody's files. Their subfolders may be projects. */
const broadFolders = [
  ...'/home /Users /usr /usr/local /usr/src /usr/share /opt /srv /mnt /media /var /tmp'.split(' '),
  ...'/var/tmp /run /Volumes /Library /private /private/tmp /private/var'.split(' '),
];

/** Folders in which nothing is a project. */
const systemTrees = [
  ...'/etc /private/etc /bin /sbin /lib /usr/bin /usr/sbin /usr/lib /boot /dev /proc /sys'.split(
    ' ',
  ),
  ...'/System /Applications'.split(' '),
  ...['SystemRoot', 'ProgramFiles', 'ProgramFiles(x86)'].flatMap((name) => process.env[name] ?? []),
];

/** The nearest folder, from `workingFolder` up, that has a marker; else the folder itself. */
export function findProject(workingFolder: string, markers: string[]): string | undefined {
  if (isTooBroad(workingFolder)) return undefined;
  const marked = pathAndParents(workingFolder).find((folder) =>
    markers.some((marker) => existsSync(path.join(folder, marker))),
  );
  return marked && !isTooBroad(marked) ? marked : workingFolder;
}

/** Such a folder is never a project, and no agent can ask for it. */
export function isTooBroad(folder: string): boolean {
  return (
    path.dirname(folder) === folder ||
    isInside(folder, realPathOf(homedir())) ||
    folder === realPathOf(tmpdir()) ||
    broadFolders.includes(folder) ||
    systemTrees.some((tree) => isInside(tree, folder))
  );
}

/** The repository of which `project` is a git worktree, if each of them points to the other. */
export function findRepositoryOfWorktree(project: string): string | undefined {
  const pointer = path.join(project, '.git');
  const entry = followPointer(pointer, 'gitdir: ');
  if (!entry || followPointer(path.join(entry, 'gitdir'), '') !== pointer) return undefined;
  const repository = path.resolve(entry, '..', '..', '..');
  const expected = path.join(repository, '.git', 'worktrees', path.basename(entry));
  return entry === expected ? repository : undefined;
}

function followPointer(file: string, prefix: string): string | undefined {
  try {
    const stats = statSync(file);
    const text = stats.isFile() && stats.size < 8192 ? readFileSync(file, 'utf8').trim() : '';
    if (text === '' || !text.startsWith(prefix)) return undefined;
    return realPathOf(path.resolve(path.dirname(file), text.slice(prefix.length)));
  } catch {
    return undefined;
  }
}

/** A worktree, and then its repository. */
export function withRepository(project: string): string[] {
  const repository = findRepositoryOfWorktree(project);
  return repository ? [project, repository] : [project];
}
