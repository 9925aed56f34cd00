import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { pathAndParents } from '../../../platform/paths.ts';
import { statOf } from '../../disk/stat.ts';
import type { Glob } from '../../text/glob.ts';

/** Windows limits a command line to 32,767 characters. */
const maxPrunedFolders = 150;

/**
 * Tells ripgrep which files under `folder` to visit. The glob itself is never passed, because
 * ripgrep would let it override `.gitignore`; it only prunes, and the results are matched later.
 */
export function walkArguments(folder: string, glob: Glob, includeIgnored: boolean): string[] {
  const args = ['--no-config', '--hidden', '--null', '--path-separator=/', '--glob=!.git'];
  if (includeIgnored) args.push('--no-ignore');
  else args.push('--glob=!node_modules', '--no-ignore-global', '--no-ignore-messages');

  // Outside a repository, a `.gitignore` further up (say, of dotfiles) is about something else.
  const isInRepository = pathAndParents(folder).some((each) => existsSync(path.join(each, '.git')));
  if (!isInRepository) args.push('--no-require-git', '--no-ignore-parent');

  if (glob.fileName) args.push(`--type-add=wanted:${glob.fileName}`, '--type=wanted');
  const pruned = siblingFolders(folder, glob.folders).slice(0, maxPrunedFolders);
  return [
    ...args,
    ...pruned.map((each) => `--glob=!/${each.replaceAll(/[^\p{L}\p{N}/]/gu, '\\$&')}/`),
  ];
}

function siblingFolders(root: string, wanted: string[]): string[] {
  const beside: string[] = [];
  for (const [depth, name] of wanted.entries()) {
    const parents = wanted.slice(0, depth);
    const folder = path.join(root, ...parents);
    if (!statOf(folder)?.isDirectory()) break;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory() && entry.name !== name)
        beside.push([...parents, entry.name].join('/'));
    }
  }
  return beside;
}
