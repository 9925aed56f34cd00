import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { displayPath, isInside, realPathOf } from '../../../platform/paths.ts';
import { isTooBroad } from '../../access/project.ts';
import type { Change } from '../../disk/entry.ts';
import { statOf } from '../../disk/stat.ts';
import type { SearchArea } from './search-area.ts';
import type { Wanted } from './search-indexes.ts';
import { trackedButIgnored } from './tracked-files.ts';
import { namedArguments, pruningArguments, walkArguments } from './walk-arguments.ts';

/** One run of ripgrep. */
export interface Walk {
  rootIndex: number;
  folder: string;
  args: string[];
  /** In place of `args`, for a search of names that are known already. */
  names?: string[];
  /** How many further files an index has shown not to match. */
  ruledOut?: number;
  /** Says yes to a file in only one of a search's walks. */
  accepts: (file: string) => boolean;
}

/** Resolves to its complaints about files that it could not search. */
type Visit = (walk: Walk) => Promise<string[]>;

/** Visits each root on the disk, then the tracked files that a rule hid, then the draft's changes. */
export async function walkArea(area: SearchArea, wanted: Wanted, visit: Visit): Promise<string[]> {
  const { guard } = area.draft;
  const errors = [...area.skipped];
  for (const [rootIndex, root] of area.roots.entries()) {
    guard.include(root);
    const skipped = await new RootWalk(area, rootIndex, wanted, visit).run();
    // An error about a secret file could leak something of its content.
    errors.push(
      ...skipped.filter((each) => guard.allows(path.join(root, each.split(': ')[0] ?? ''), 'read')),
    );
  }
  return errors;
}

class RootWalk {
  readonly #area: SearchArea;
  readonly #rootIndex: number;
  readonly #root: string;
  readonly #wanted: Wanted;
  readonly #visit: Visit;
  readonly #changes: Change[];
  /** The files that another of its walks answers for. */
  readonly #taken: Set<string>;

  constructor(area: SearchArea, rootIndex: number, wanted: Wanted, visit: Visit) {
    [this.#area, this.#rootIndex, this.#wanted, this.#visit] = [area, rootIndex, wanted, visit];
    const root = (this.#root = area.roots[rootIndex] ?? '');
    this.#changes = area.draft.changes.filter((change) => isInside(root, change.path));
    this.#taken = new Set(this.#changes.map((change) => displayPath(root, change.path)));
  }

  async run(): Promise<string[]> {
    const [root, { file: only }] = [this.#root, this.#area];
    const skipped =
      only === undefined
        ? await this.#walkFolder()
        : await this.#visitFiles(root, this.#taken.has(only) ? [] : [only]);
    const drafted = this.#changes.filter(({ path: filePath, after }) => {
      const file = displayPath(root, filePath);
      return (
        after.kind === 'file' &&
        this.#isWanted(file) &&
        (only === undefined ? !this.#isSkipped(file) : file === only)
      );
    });
    if (drafted.length === 0) return skipped;
    return [
      ...skipped,
      ...(await inCopy(this.#area, root, drafted, (copy, files) => this.#visitFiles(copy, files))),
    ];
  }

  async #walkFolder(): Promise<string[]> {
    const [root, rootIndex, wanted] = [this.#root, this.#rootIndex, this.#wanted];
    const { draft, glob, includeIgnored, skipRules, services, signal } = this.#area;
    if (!statOf(root)) return [];
    const workTree = skipRules.workTreeOf(root);
    const rules = includeIgnored ? 'none' : workTree ? 'repository' : 'folder';
    // Outside a repository, ripgrep does not read the rules between the project and this folder.
    const missesRules = rules === 'folder' && root !== draft.guard.root;
    const accepts = (file: string): boolean =>
      this.#isWanted(file) &&
      !this.#taken.has(file) &&
      !(missesRules && this.#isSkipped(file)) &&
      Boolean(this.#taken.add(file));
    const acceptsReal = (file: string): boolean =>
      accepts(file) && isRealFile(path.join(root, file));
    const ofTracked = (paths: string[]): string[] =>
      paths
        .filter((each) => isInside(root, each))
        .map((each) => displayPath(root, each))
        .filter(acceptsReal);

    const known = includeIgnored
      ? undefined
      : await services.indexes.candidates(root, workTree, wanted, signal);
    if (known && !wanted)
      await this.#visit({
        rootIndex,
        folder: root,
        args: [],
        names: known.names,
        accepts: acceptsReal,
      });
    if (known)
      return this.#visitFiles(
        root,
        [...(wanted ? known.names.filter(acceptsReal) : []), ...ofTracked(known.tracked)],
        known.ruledOut,
      );

    const began = performance.now();
    const args = [...walkArguments(rules), ...pruningArguments(root, glob), '--', '.'];
    const [errors, tracked] = await Promise.all([
      this.#visit({ rootIndex, folder: root, args, accepts }),
      workTree && !includeIgnored ? trackedButIgnored(workTree, signal) : [],
    ]);
    if (!includeIgnored && !isTooBroad(root))
      services.indexes.noteWalk(root, workTree, wanted, performance.now() - began);
    return [...errors, ...(await this.#visitFiles(root, ofTracked(tracked)))];
  }

  async #visitFiles(folder: string, names: string[], ruledOut = 0): Promise<string[]> {
    const walk = {
      rootIndex: this.#rootIndex,
      folder,
      accepts: (file: string) => this.#isWanted(file),
    };
    if (!this.#wanted) return this.#visit({ ...walk, args: [], names });
    const runs = namedArguments(names);
    // With nothing to search, ripgrep still has to say whether the pattern is valid.
    if (runs.length === 0 && ruledOut > 0) runs.push(['--no-config', '--max-depth=0', '--', '.']);
    const skipped: string[] = [];
    for (const [index, run] of runs.entries()) {
      const args = this.#area.file === undefined ? run : ['--text', ...run];
      skipped.push(...(await this.#visit({ ...walk, args, ruledOut: index === 0 ? ruledOut : 0 })));
    }
    return skipped;
  }

  #isWanted(file: string): boolean {
    const { glob, roots, draft } = this.#area;
    if (!glob.matches(file)) return false;
    const filePath = path.join(this.#root, file);
    return (
      roots.findIndex((each) => isInside(each, filePath)) === this.#rootIndex &&
      draft.guard.allows(filePath, 'read')
    );
  }

  #isSkipped(file: string): boolean {
    const { includeIgnored, skipRules } = this.#area;
    return !includeIgnored && skipRules.ruleFor(path.join(this.#root, file), false) !== undefined;
  }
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
    ({ skipped }) => skipped.includes(changedMeanwhile),
    area.signal,
  );
  if (isDisturbed) result.skipped.unshift(changedMeanwhile);
  return result;
}

export const changedMeanwhile = 'some files changed during the search; run it again';
