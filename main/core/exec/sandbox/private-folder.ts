import { hash } from 'node:crypto';
import { chmodSync, mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import type { Scope } from '../../../contract/access.ts';
import { isInside, pathAndParents } from '../../../platform/paths.ts';
import { FolderHandles } from '../../disk/folder-handles.ts';
import { removeTree } from '../../disk/remove-tree.ts';
import { statOf } from '../../disk/stat.ts';

/** A project's own part of the state folder. */
export interface PrivateFolder {
  path: string;
  home: string;
  temp: string;
  /** Read-only in the sandbox. It has what is mounted over hidden paths, and tables of mounts. */
  mounts: string;
}

export function openPrivateFolder(parent: string, scope: Scope): PrivateFolder {
  const folder = path.join(parent, nameOf(scope));
  const at = (name: string): string => path.join(folder, name);
  if (!statOf(at('mounts/hidden-file'))) {
    for (const name of ['home', 'tmp', 'mounts'])
      mkdirSync(at(name), { recursive: true, mode: 0o700 });
    mkdirSync(at('mounts/hidden-folder'), { recursive: true, mode: 0o100 });
    writeFileSync(at('mounts/blank-file'), "# The sandbox hides this file's secrets.\n");
    writeFileSync(at('mounts/hidden-file'), '', { mode: 0 });
  }
  // A command may have closed them, which would keep the next from starting.
  for (const name of ['home', 'tmp']) chmodSync(at(name), 0o700);
  utimesSync(folder, new Date(), new Date());
  return { path: folder, home: at('home'), temp: at('tmp'), mounts: at('mounts') };
}

function nameOf(scope: Scope): string {
  return hash('sha256', `project ${scope}`).slice(0, 12);
}

/** Commands write in `base`, so a symlink or a file may be where a folder has to be. */
export function makeRealFolder(base: string, folder: string): void {
  const below = [...pathAndParents(folder)].filter((each) => each !== base && isInside(base, each));
  const folders = new FolderHandles();
  try {
    for (const each of below.toReversed()) {
      if (statOf(each)?.isDirectory()) continue;
      rmSync(folders.at(each), { force: true });
      mkdirSync(folders.at(each));
    }
  } finally {
    folders.close();
  }
}

export async function expirePrivateFolders(
  parent: string,
  before: number,
  inUse: Scope[],
): Promise<void> {
  for (const name of await readdir(parent).catch(() => [])) {
    const folder = path.join(parent, name);
    if (!inUse.map(nameOf).includes(name) && (await stat(folder)).mtimeMs < before)
      await removeTree(folder).catch(console.error);
  }
}
