import { readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { isFolder } from '../../../platform/paths.ts';
import { selfRunningNames } from '../../access/protected-paths.ts';
import { readGitFile } from '../../disk/repository.ts';

// The sandbox of 0.1.0 put empty folders and files in a project, to mount over while it ran.

/** Removes those that it noted and left. None of its jobs may still be running. */
export function removeStandIns(stateFolder: string): void {
  for (const line of readGitFile(stateFolder, 'stand-ins').match(/^\{.*\}$/gm) ?? []) {
    try {
      const { place, standIn } = JSON.parse(line) as { place: string; standIn?: string };
      if (standIn === undefined) rmdirSync(place);
      else if (readFileSync(place, 'utf8') === standIn) rmSync(place);
    } catch {
      // The user has removed it, or has put something in it.
    }
  }
  rmSync(path.join(stateFolder, 'stand-ins'), { force: true });
}

/** Those in a project that was copied or renamed meanwhile. */
export function findStandIns(root: string): string[] {
  const isEmptyFolder = (folder: string): boolean =>
    isFolder(folder) && readdirSync(folder).length === 0;
  const empty = Array.from(selfRunningNames, (name) => path.join(root, name)).filter(isEmptyFolder);
  // Nothing else makes a folder of these two names.
  const folders = empty.some((each) => /\.(mcp\.json|gitconfig)$/.test(each)) ? empty : [];
  return [
    ...folders,
    ...(readGitFile(root, '.git/commondir') === '.\n' ? [path.join(root, '.git/commondir')] : []),
  ];
}
