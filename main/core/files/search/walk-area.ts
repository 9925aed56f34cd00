import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { displayPath, isInside, realPathOf } from '../../../platform/paths.ts';
import type { Change } from '../../disk/entry.ts';
import { statOf } from '../../disk/stat.ts';
import type { SearchArea } from './search-area.ts';
import { trackedButIgnored } from './tracked-files.ts';
import { namedArguments, pruningArguments, walkArguments } from './walk-arguments.ts';

/** One run of ripgrep. */
export interface Walk {
  rootIndex: number;
  folder: string;
  args: string[];
  /** Set if `args` name the files, instead of a folder to walk. */
  files?: string[];
  /** Says yes to a file in only one of a search's walks. */
  accepts: (file: string) => boolean;
}

/** Resolves to its complaints about files that it could not search. */
type Visit = (walk: Walk) => Promise<string[]>;

/** Visits each root on the disk, then the tracked files that a rule hid, then the draft's changes. */
export async function walkArea(area: SearchArea, visit: Visit): Promise<string[]> {
  const { guard } = area.draft;
  const errors = [...area.skipped];
  for (const [rootIndex, root] of area.roots.entries()) {
    guard.include(root);
    const skipped = await walkRoot(area, rootIndex, root, visit);
    // An error about a secret file could leak something of its content.
    errors.push(
      ...skipped.filter((each) => guard.allows(path.join(root, each.split(': ')[0] ?? ''), 'read')),
    );
  }
  return errors;
}

async function walkRoot(
  area: SearchArea,
  rootIndex: number,
  root: string,
  visit: Visit,
): Promise<string[]> {
  const { draft, roots, glob, includeIgnored, skipRules, file: only, signal } = area;
  const changes = draft.changes.filter((change) => isInside(root, change.path));
  const taken = new Set(changes.map((change) => displayPath(root, change.path)));
  const isWanted = (file: string): boolean => {
    if (!glob.matches(file)) return false;
    const filePath = path.join(root, file);
    return (
      roots.findIndex((each) => isInside(each, filePath)) === rootIndex &&
      draft.guard.allows(filePath, 'read')
    );
  };
  const isSkipped = (file: string): boolean =>
    !includeIgnored &&
    only === undefined &&
    skipRules.ruleFor(path.join(root, file), false) !== undefined;
  const visitFiles = async (folder: string, files: string[]): Promise<string[]> => {
    const skipped: string[] = [];
    for (const run of namedArguments(files)) {
      const named = run.slice(run.indexOf('--') + 1).map((each) => each.slice('./'.length));
      const args = only === undefined ? run : ['--text', ...run];
      skipped.push(...(await visit({ rootIndex, folder, args, files: named, accepts: isWanted })));
    }
    return skipped;
  };

  const skipped: string[] = [];
  if (only !== undefined) skipped.push(...(await visitFiles(root, taken.has(only) ? [] : [only])));
  else if (statOf(root)) {
    const workTree = skipRules.workTreeOf(root);
    const rules = includeIgnored ? 'none' : workTree ? 'repository' : 'folder';
    // Outside a repository, ripgrep does not read the rules between the project and this folder.
    const missesRules = rules === 'folder' && root !== draft.guard.root;
    const accepts = (file: string): boolean =>
      !taken.has(file) &&
      isWanted(file) &&
      !(missesRules && isSkipped(file)) &&
      Boolean(taken.add(file));
    const args = [...walkArguments(rules), ...pruningArguments(root, glob), '--', '.'];
    const [errors, tracked] = await Promise.all([
      visit({ rootIndex, folder: root, args, accepts }),
      workTree && !includeIgnored ? trackedButIgnored(workTree, signal) : [],
    ]);
    const missed = tracked.flatMap((filePath) => {
      const file = displayPath(root, filePath);
      return isInside(root, filePath) && !taken.has(file) && isWanted(file) && isRealFile(filePath)
        ? file
        : [];
    });
    skipped.push(...errors, ...(await visitFiles(root, missed)));
  }

  const drafted = changes.filter(({ path: filePath, after }) => {
    const file = displayPath(root, filePath);
    return after.kind === 'file' && file === (only ?? file) && isWanted(file) && !isSkipped(file);
  });
  if (drafted.length > 0) skipped.push(...(await inCopy(area, root, drafted, visitFiles)));
  return skipped;
}

/** Ripgrep follows a symlink that it is given by name. */
function isRealFile(filePath: string): boolean {
  return statOf(filePath)?.isFile() === true && realPathOf(filePath) === filePath;
}

async function inCopy(
  { draft, services }: SearchArea,
  root: string,
  changes: Change[],
  visitFiles: (folder: string, files: string[]) => Promise<string[]>,
): Promise<string[]> {
  await mkdir(services.scratchFolder, { recursive: true });
  const copy = await mkdtemp(path.join(services.scratchFolder, 'draft-'));
  try {
    for (const { path: filePath, after } of changes) {
      const target = path.join(copy, path.relative(root, filePath));
      await mkdir(path.dirname(target), { recursive: true });
      if (after.kind === 'file') await writeFile(target, draft.bytesOf(after));
    }
    return await visitFiles(
      copy,
      changes.map((change) => displayPath(root, change.path)),
    );
  } finally {
    await rm(copy, { recursive: true, force: true });
  }
}

/** Runs a search again if a batch was applied in its area meanwhile. */
export async function withoutHalfBatches<Result extends { skipped: string[] }>(
  area: SearchArea,
  search: () => Promise<Result>,
): Promise<Result> {
  const { result, isDisturbed } = await area.services.consistentReads.read(
    area.roots,
    search,
    area.signal,
  );
  if (isDisturbed) result.skipped.unshift(changedMeanwhile);
  return result;
}

export const changedMeanwhile = 'some files changed during the search; run it again';
