import path from 'node:path';
import { clipAround } from '../../../platform/strings.ts';
import { mebibyte } from '../../../platform/units.ts';
import { notAFile } from '../../disk/read-file.ts';
import { statOf } from '../../disk/stat.ts';
import { notFound } from '../batches/draft.ts';
import type { Found } from './find-files.ts';
import { findLines, maxShownChars } from './find-lines.ts';
import { readLines } from './read-lines.ts';
import type { SearchArea } from './search-area.ts';

const skippedFolders = ['node_modules', 'bin', 'obj', 'dist', 'target'];
const maxFileBytes = 5 * mebibyte;

interface PathQuery {
  filePath: string;
  /** In JavaScript's syntax. */
  pattern: string;
  glob: string | undefined;
  isCaseSensitive: boolean;
  limit: number;
  /** Lines to show on each side of a hit. */
  contextLines: number;
}

interface Match {
  /** A whole path. */
  file: string;
  line: number;
  text: string;
  before: string[];
  after: string[];
}

export type PathMatches = Found<Match> & { filesSearched: number };
type SearchContext = Pick<SearchArea, 'draft' | 'signal' | 'scratchFolder'>;

/** Searches one folder, or one file whatever its size and content. `.gitignore` plays no part. */
export async function grepPath(query: PathQuery, context: SearchContext): Promise<PathMatches> {
  const { filePath, pattern, isCaseSensitive, limit, contextLines } = query;
  const { guard } = context.draft;
  const stats = statOf(filePath);
  guard.check(filePath, stats?.isFile() ? 'read' : 'look');
  if (!stats) throw notFound(guard, filePath);
  if (!stats.isFile() && !stats.isDirectory()) throw notAFile(filePath, false);

  const folder = stats.isFile() ? path.dirname(filePath) : filePath;
  const scope = stats.isFile()
    ? { file: path.basename(filePath), args: ['--text', '--with-filename'] }
    : {
        args: [
          `--max-filesize=${maxFileBytes}`,
          ...skippedFolders.map((name) => `--glob=!${name}/`),
        ],
      };
  const glob = stats.isFile() ? undefined : query.glob;
  const { hits, ...rest } = await findLines(
    { ...context, roots: [folder], skipped: [], glob, includeIgnored: true, scope },
    {
      patterns: [toRipgrepSyntax(pattern)],
      isRegex: true,
      isCaseSensitive,
      limit,
      countsFiles: true,
    },
  );
  const matches = hits.map(({ file, line, text }): Match => ({
    file: path.join(folder, file),
    line,
    text,
    before: [],
    after: [],
  }));
  if (contextLines > 0) {
    for (const [file, ofFile] of Map.groupBy(matches, (match) => match.file))
      await addContext(file, ofFile, contextLines, context);
  }
  return { hits: matches, ...rest };
}

/** Rewrites the few things that JavaScript spells differently from both of ripgrep's engines. */
function toRipgrepSyntax(pattern: string): string {
  return pattern.replaceAll(/\[(?:\\.|[^\]\\])*\]|\\u[\da-f]{4}|\\u\{[\da-f]+\}|\\./gi, (part) => {
    if (part === '[^]') return '.';
    if (part === '\\<' || part === '\\>') return part.slice(1);
    return part.replaceAll(
      /\\u([\da-f]{4})|\\u\{([\da-f]+)\}|\\.|(?<!^)[[&~]/gi,
      (piece, short?: string, long?: string) => {
        if (short ?? long) return `\\x{${short ?? long}}`;
        return piece.length === 1 ? `\\${piece}` : piece;
      },
    );
  });
}

async function addContext(
  file: string,
  matches: Match[],
  contextLines: number,
  { draft, signal }: SearchContext,
): Promise<void> {
  const wanted = new Map<number, string[][]>();
  for (const { line, before, after } of matches) {
    for (let distance = 1; distance <= contextLines; distance += 1) {
      wanted.set(line - distance, [...(wanted.get(line - distance) ?? []), before]);
      wanted.set(line + distance, [...(wanted.get(line + distance) ?? []), after]);
    }
  }
  await readLines(draft.chunks(file), wanted, signal, (lists, text) => {
    for (const list of lists) list.push(clipAround(text, 0, maxShownChars));
  });
}
