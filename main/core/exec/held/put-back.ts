import { mkdirSync, renameSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import path from 'node:path';
import { errorCode } from '../../../platform/errors.ts';
import { pathAndParents } from '../../../platform/paths.ts';
import { applyChanges } from '../../disk/apply-changes.ts';
import { absent, type Change } from '../../disk/entry.ts';
import { FolderHandles } from '../../disk/folder-handles.ts';
import { statOf } from '../../disk/stat.ts';
import { newRef } from '../../timeline/entry.ts';

/**
 * Takes a path from `after` back to `before`. What is too large or too odd to be stored is moved
 * into `asideFolder`. Throws if it has changed again meanwhile.
 */
export async function putBack(
  { path: filePath, before, after }: Change,
  asideFolder: string,
): Promise<void> {
  const folders = [...pathAndParents(path.dirname(filePath))];
  const missing = folders.filter((folder) => !statOf(folder));
  const handles = new FolderHandles();
  try {
    // A command could otherwise keep its file by making the folder read-only.
    const nearest = folders[missing.length] ?? '/';
    const { mode = 0 } = statOf(nearest) ?? {};
    if ((mode & 0o700) !== 0o700)
      handles.setPermissions(nearest, { mode: (mode & 0o7777) | 0o700 });
    if (after.kind === 'unsaved' || statOf(filePath)?.isDirectory())
      await moveAside(
        handles.at(filePath),
        path.join(asideFolder, `${newRef()}-${path.basename(filePath)}`),
      );
  } finally {
    handles.close();
  }
  const wanted = before.kind === 'unsaved' ? absent : before;
  const changes: Change[] = [
    ...missing.map((folder): Change => ({
      path: folder,
      before: absent,
      after: { kind: 'folder' },
    })),
    { path: filePath, before: after.kind === 'unsaved' ? absent : after, after: wanted },
  ];
  if (wanted.kind === 'absent' && changes.at(-1)?.before.kind === 'absent') return;
  const failed = await applyChanges(changes, { tag: newRef() });
  if (failed) throw failed.failure;
}

async function moveAside(from: string, to: string): Promise<void> {
  mkdirSync(path.dirname(to), { recursive: true });
  try {
    renameSync(from, to);
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
    await cp(from, to, { recursive: true, verbatimSymlinks: true }).catch(console.error);
    await rm(from, { recursive: true });
  }
}
