import { copyFile, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isInside, lineage, shownPath } from '../access/paths.ts';
import type { Draft } from '../files/draft.ts';
import { type Change, statOf } from '../files/entry.ts';
import { parseGlob } from './glob.ts';
import { walkArguments } from './walk-arguments.ts';

export interface SearchArea {
  /** Searches see its changes, and pass its gate. */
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
  const complaints = [...area.skipped];

  for (const [rootIndex, root] of roots.entries()) {
    draft.gate.include(root);
    const changes = draft.changes.filter((change) => isInside(root, change.path));
    const changed = new Set(changes.map((change) => shownPath(root, change.path)));
    const walk = async (folder: string, wantsChanged: boolean): Promise<void> => {
      const accepts = (file: string): boolean => {
        if (changed.has(file) !== wantsChanged || !glob.matches(file)) return false;
        const place = path.join(root, file);
        const isCoveredEarlier = roots.findIndex((each) => isInside(each, place)) < rootIndex;
        return !isCoveredEarlier && draft.gate.allows(place, 'read');
      };
      const target = scope?.file ? `./${scope.file}` : '.';
      const args = [
        ...walkArguments(folder, glob, includeIgnored),
        ...(scope?.args ?? []),
        '--',
        target,
      ];
      const skipped = await visit({ rootIndex, folder, args, accepts });
      // That a secret file made a pattern fail would tell something of its content.
      complaints.push(
        ...skipped.filter((each) =>
          draft.gate.allows(path.join(root, each.split(': ')[0] ?? ''), 'read'),
        ),
      );
    };

    await walk(root, false);
    if (changes.length === 0) continue;
    await mkdir(area.scratchFolder, { recursive: true });
    const copy = await mkdtemp(path.join(area.scratchFolder, 'draft-'));
    try {
      await copyChanges(root, changes, copy);
      await walk(copy, true);
    } finally {
      await rm(copy, { recursive: true, force: true });
    }
  }
  return complaints;
}

async function copyChanges(root: string, changes: Change[], copy: string): Promise<void> {
  const inCopy = (place: string): string => path.join(copy, path.relative(root, place));
  const files = changes.filter((change) => change.after.kind === 'file');
  const folders = new Set(files.flatMap((change) => [...lineage(path.dirname(change.path))]));
  for (const folder of [...folders].filter((each) => isInside(root, each))) {
    await mkdir(inCopy(folder), { recursive: true });
    const rules = path.join(folder, '.gitignore');
    if (statOf(rules)?.isFile()) await copyFile(rules, inCopy(rules));
  }
  for (const { path: place, after } of files) {
    if (after.kind === 'file') await writeFile(inCopy(place), after.bytes);
  }
}
