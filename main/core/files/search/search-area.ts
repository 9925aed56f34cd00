import { copyFile, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { displayPath, isInside, pathAndParents } from '../../../platform/paths.ts';
import type { Change } from '../../disk/entry.ts';
import { statOf } from '../../disk/stat.ts';
import { parseGlob } from '../../text/glob.ts';
import type { Draft } from '../batches/draft.ts';
import { walkArguments } from './walk-arguments.ts';

export interface SearchArea {
  /** Searches see its changes, and are checked by its guard. */
  draft: Draft;
  roots: string[];
  /** Roots that were meant to be searched too, each with the reason why not. */
  skipped: string[];
  glob: string | undefined;
  includeIgnored: boolean;
  /** Narrows the walk by more of ripgrep's arguments, or to one file in the root. */
  scope?: { args: string[]; file?: string };
  /** A private folder for copies of drafted files. */
  scratchFolder: string;
  signal: AbortSignal;
}

/** One run of ripgrep. */
export interface Walk {
  rootIndex: number;
  folder: string;
  args: string[];
  accepts: (file: string) => boolean;
}

/** Visits each root on the disk, then a copy of the files that the draft has changed in it. */
export async function walkArea(
  area: SearchArea,
  visit: (walk: Walk) => Promise<string[]>,
): Promise<string[]> {
  const { draft, roots, includeIgnored, scope } = area;
  const glob = parseGlob(area.glob);
  const errors = [...area.skipped];

  for (const [rootIndex, root] of roots.entries()) {
    draft.guard.include(root);
    const changes = draft.changes.filter((change) => isInside(root, change.path));
    const changed = new Set(changes.map((change) => displayPath(root, change.path)));
    const walk = async (folder: string, wantsChanged: boolean): Promise<void> => {
      const accepts = (file: string): boolean => {
        if (changed.has(file) !== wantsChanged || !glob.matches(file)) return false;
        const filePath = path.join(root, file);
        const isCoveredEarlier = roots.findIndex((each) => isInside(each, filePath)) < rootIndex;
        return !isCoveredEarlier && draft.guard.allows(filePath, 'read');
      };
      const target = scope?.file ? `./${scope.file}` : '.';
      const args = [
        ...walkArguments(folder, glob, includeIgnored),
        ...(scope?.args ?? []),
        '--',
        target,
      ];
      const skipped = await visit({ rootIndex, folder, args, accepts });
      // An error about a secret file could leak something of its content.
      errors.push(
        ...skipped.filter((each) =>
          draft.guard.allows(path.join(root, each.split(': ')[0] ?? ''), 'read'),
        ),
      );
    };

    await walk(root, false);
    if (changes.length === 0) continue;
    await mkdir(area.scratchFolder, { recursive: true });
    const copy = await mkdtemp(path.join(area.scratchFolder, 'draft-'));
    try {
      await copyChanges(root, changes, copy, draft);
      await walk(copy, true);
    } finally {
      await rm(copy, { recursive: true, force: true });
    }
  }
  return errors;
}

async function copyChanges(
  root: string,
  changes: Change[],
  copy: string,
  draft: Draft,
): Promise<void> {
  const inCopy = (filePath: string): string => path.join(copy, path.relative(root, filePath));
  const files = changes.filter((change) => change.after.kind === 'file');
  const folders = new Set(
    files.flatMap((change) => [...pathAndParents(path.dirname(change.path))]),
  );
  for (const folder of [...folders].filter((each) => isInside(root, each))) {
    await mkdir(inCopy(folder), { recursive: true });
    const rules = path.join(folder, '.gitignore');
    if (statOf(rules)?.isFile()) await copyFile(rules, inCopy(rules));
  }
  for (const { path: filePath, after } of files) {
    if (after.kind === 'file') await writeFile(inCopy(filePath), draft.bytesOf(after));
  }
}
