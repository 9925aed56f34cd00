import path from 'node:path';
import { expandHome } from '../../../platform/home-path.ts';
import { displayPath, isInside } from '../../../platform/paths.ts';
import type { PathGuard } from '../../access/path-guard.ts';
import { resolvePath } from '../../access/resolve-path.ts';
import type { ConsistentReads } from '../../disk/consistent-reads.ts';
import { notAFile } from '../../disk/read-file.ts';
import { statOf } from '../../disk/stat.ts';
import { escapeGlob, parseGlob, type Glob } from '../../text/glob.ts';
import { notFound, type Draft } from '../batches/draft.ts';
import type { SearchIndexes } from './search-indexes.ts';
import { SkipRules } from './skip-rules.ts';

export interface SearchServices {
  /** A private folder for copies of drafted files. */
  scratchFolder: string;
  consistentReads: ConsistentReads;
  indexes: SearchIndexes;
}

/** What a search that names no path covers besides the root. */
export interface OtherRoots {
  roots: string[];
  /** Those that were meant too, each with the reason why not. */
  skipped: string[];
}

export interface SearchArea extends OtherRoots {
  /** Searches see its changes, and are checked by its guard. */
  draft: Draft;
  /** Relative to each of `roots`. */
  glob: Glob;
  /** Set to search only this file of the first root, whatever its content. */
  file: string | undefined;
  includeIgnored: boolean;
  skipRules: SkipRules;
  services: SearchServices;
  signal: AbortSignal;
}

interface AreaRequest {
  path?: string | undefined;
  glob?: string | undefined;
  include_ignored?: boolean | undefined;
}

/** A folder or file that is named as `path` is searched even if it is ignored. */
export function areaOf(
  request: AreaRequest,
  { draft, signal }: Pick<SearchArea, 'draft' | 'signal'>,
  services: SearchServices,
  others: OtherRoots = { roots: [], skipped: [] },
): SearchArea {
  const { guard } = draft;
  const named = request.path === undefined ? guard.root : guard.resolve(request.path);
  const kind = draft.kindOf(named);
  if (kind === 'absent') throw notFound(guard, named);
  if (kind === 'file') guard.check(named, 'read');
  if (kind === 'file' && statOf(named)?.isFile() === false) throw notAFile(named, false);
  const { folder, glob } =
    kind === 'file'
      ? { folder: path.dirname(named), glob: undefined }
      : locateGlob(request.glob, named, guard);

  const skipRules = new SkipRules(
    [guard.caller.project, guard.root].find((top) => top && isInside(top, folder)) ?? folder,
  );
  const isNarrowed = request.path !== undefined || folder !== named;
  return {
    draft,
    signal,
    services,
    roots: isNarrowed ? [folder] : [folder, ...others.roots],
    skipped: isNarrowed ? [] : others.skipped,
    glob: parseGlob(glob),
    file: kind === 'file' ? path.basename(named) : undefined,
    includeIgnored:
      request.include_ignored === true ||
      (isNarrowed && skipRules.ruleFor(folder, true) !== undefined),
    skipRules,
  };
}

/** Takes a glob as the path that it plainly is: one that exists, or an absolute or `..` one in reach. */
function locateGlob(
  given: string | undefined,
  folder: string,
  guard: PathGuard,
): { folder: string; glob: string | undefined } {
  if (given === undefined) return { folder, glob: given };
  const isAbsolute = path.isAbsolute(expandHome(given));
  const glob =
    path.sep === '\\' && !/\\[[\]*?{}]/.test(given) ? given.replaceAll('\\', '/') : given;
  const isNamed = (candidate: string): boolean => {
    const filePath = resolvePath(folder, candidate);
    return guard.allows(filePath, 'look') && statOf(filePath) !== undefined;
  };
  const fixed = /^[^*?]*$/.test(glob) && isNamed(glob) ? glob : glob.replace(/[^/]*[*?[{].*/s, '');
  if (fixed === '' || !isNamed(fixed)) return { folder, glob };
  const [start, rest] = [guard.resolve(resolvePath(folder, fixed)), glob.slice(fixed.length)];
  const isFolder = statOf(start)?.isDirectory() === true;
  // A bare name, such as `package.json`, is looked for at any depth.
  if (!isAbsolute && !glob.includes('/') && !/^\.\.?$/.test(glob))
    return { folder, glob: escapeGlob(glob) + (isFolder ? '/' : '') };
  const outer = isInside(folder, start) ? folder : isFolder ? start : path.dirname(start);
  const prefix = start === outer ? '' : `/${escapeGlob(displayPath(outer, start))}`;
  return { folder: outer, glob: isFolder ? `${prefix}/${rest || '**'}` : prefix };
}
