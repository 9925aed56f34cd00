import path from 'node:path';
import { toFailure } from '../../../platform/errors.ts';
import { clipAround } from '../../../platform/strings.ts';
import { addContext } from './add-context.ts';
import { confirmHits } from './confirm-hits.ts';
import type { Found } from './find-files.ts';
import { compareHits, FirstHits, type Hit } from './first-hits.ts';
import { parseMatches, type RawMatch } from './parse-matches.ts';
import { maxShownChars, readLines } from './read-lines.ts';
import { requiredLiterals, toRipgrepSyntax } from './regex-syntax.ts';
import { runRipgrep } from './ripgrep.ts';
import type { SearchArea } from './search-area.ts';
import { walkArea, withoutHalfBatches, type Walk } from './walk-area.ts';

/** Ripgrep leaves longer lines out, which bounds its output. Those that matter are read again. */
const maxPrintedBytes = 1000;

/** The end of the output that holds the count of `--stats`. */
const statsChars = 200;

export interface LineQuery {
  /** Several must be literals. Each gets its own `limit` of hits. */
  patterns: string[];
  isRegex: boolean;
  isCaseSensitive: boolean;
  limit: number;
  countsFiles?: boolean;
  /** Lines to show on each side of a hit. */
  contextLines?: number | undefined;
}

export interface LineHit extends Hit {
  pattern: string;
  text: string;
  before?: string[];
  after?: string[];
}

export type FoundLines = Found<LineHit> & { filesSearched: number };

type Candidate = Hit & RawMatch;

interface Term {
  pattern: string;
  /** Where the term is in a line that ripgrep matched, or -1. */
  locate: (text: string, column: number) => number;
  first: FirstHits<LineHit>;
}

/** Finds all the patterns in one pass over the tree, and interleaves their hits. */
export function findLines(area: SearchArea, query: LineQuery): Promise<FoundLines> {
  const patterns = query.isRegex ? query.patterns.map(toRipgrepSyntax) : query.patterns;
  return withoutHalfBatches(area, () => searchOnce(area, { ...query, patterns }));
}

async function searchOnce(area: SearchArea, query: LineQuery): Promise<FoundLines> {
  const startedAt = Date.now();
  const search = new LineSearch(area, query);
  const skipped = await walkArea(
    area,
    query.patterns.flatMap((each) => (query.isRegex ? requiredLiterals(each) : [[each]])),
    (walk) => search.walk(walk),
  );
  skipped.push(...(await search.readLongLines()));

  const found = search.terms.map((term) => term.first.finish());
  const ranks = Array.from({ length: query.limit }, (_, rank) => rank);
  const hits = ranks.flatMap((rank) => found.flatMap((each) => each.hits[rank] ?? []));
  const isTruncated = found.some((each) => each.isTruncated);
  const confirmed = await confirmHits(area, { hits, skipped }, startedAt);
  if (query.contextLines) await addContext(area, confirmed.hits, query.contextLines);
  return { ...confirmed, isTruncated, filesSearched: search.filesSearched };
}

class LineSearch {
  readonly terms: Term[];
  /** Known only if the query counts files. */
  filesSearched = 0;
  readonly #area: SearchArea;
  readonly #query: LineQuery;
  readonly #longLines: Candidate[] = [];

  constructor(area: SearchArea, query: LineQuery) {
    this.#area = area;
    this.#query = query;
    this.terms = query.patterns.map((pattern) => ({
      pattern,
      locate:
        query.patterns.length === 1 ? atColumn : literalLocator(pattern, query.isCaseSensitive),
      first: new FirstHits(query.limit),
    }));
  }

  async walk({ rootIndex, folder, args, accepts, ruledOut = 0 }: Walk): Promise<string[]> {
    // A file's matches are held until the next file begins, in case it proves to be binary.
    let held: Candidate[] = [];
    const takeHeld = (): void => {
      for (const candidate of held) this.#take(candidate);
      held = [];
    };
    const parse = parseMatches({
      wants: (file) => {
        takeHeld();
        return this.#couldTake({ rootIndex, file, line: 0 }) && accepts(file);
      },
      add: (file, match) => {
        const candidate = { rootIndex, file, ...match };
        if (held.push(candidate) > 2 * this.#query.limit * this.terms.length + 1000) takeHeld();
        return this.#couldTake(candidate);
      },
      retract: (file) => {
        held = held.filter((candidate) => candidate.file !== file);
      },
    });
    let ending = '';
    const skipped = await runRipgrep(
      folder,
      [...matchArguments(this.#query), ...args],
      this.#area.signal,
      (output) => {
        ending = (ending + output.slice(-statsChars)).slice(-statsChars);
        parse(output);
      },
    );
    this.filesSearched += ruledOut + Number(/^(\d+) files searched$/m.exec(ending)?.[1] ?? 0);
    takeHeld();
    return skipped;
  }

  async readLongLines(): Promise<string[]> {
    const { draft, roots, signal } = this.#area;
    const byFile = Map.groupBy(this.#longLines.toSorted(compareHits), ({ rootIndex, file }) =>
      path.join(roots[rootIndex] ?? '', file),
    );
    const skipped: string[] = [];
    for (const [filePath, candidates] of byFile) {
      const wanted = new Map(
        candidates.filter((each) => this.#couldTake(each)).map((each) => [each.line, each]),
      );
      if (wanted.size === 0) continue;
      try {
        await readLines(draft.chunks(filePath), wanted, signal, (each, text) =>
          this.#take({ ...each, text }),
        );
      } catch (error) {
        signal.throwIfAborted();
        skipped.push(toFailure(error, draft.guard.display(filePath)).message);
      }
    }
    return skipped;
  }

  #couldTake(hit: Hit): boolean {
    return this.terms.some((term) => term.first.couldTake(hit));
  }

  #take(candidate: Candidate): void {
    const { rootIndex, file, line, column, text } = candidate;
    if (text === undefined) return void this.#longLines.push(candidate);
    for (const { pattern, locate, first } of this.terms) {
      const at = first.couldTake(candidate) ? locate(text, column) : -1;
      if (at !== -1)
        first.add({ rootIndex, file, line, pattern, text: clipAround(text, at, maxShownChars) });
    }
  }
}

function matchArguments(query: LineQuery): string[] {
  const { patterns, isRegex, isCaseSensitive, limit, countsFiles } = query;
  return [
    '--line-number',
    '--column',
    '--no-heading',
    ...(countsFiles ? ['--stats'] : []),
    `--max-columns=${maxPrintedBytes}`,
    isCaseSensitive ? '--case-sensitive' : '--ignore-case',
    ...(isRegex ? ['--engine=auto', '--crlf'] : ['--fixed-strings']),
    ...(patterns.length === 1 ? [`--max-count=${limit + 1}`] : []),
    ...patterns.flatMap((pattern) => ['--regexp', pattern]),
  ];
}

function atColumn(text: string, column: number): number {
  return text.length <= maxShownChars
    ? 0
    : Buffer.from(text.slice(0, column)).toString('utf8', 0, column - 1).length;
}

function literalLocator(pattern: string, isCaseSensitive: boolean): Term['locate'] {
  const expression = new RegExp(RegExp.escape(pattern), isCaseSensitive ? 'u' : 'iu');
  return (text) => text.search(expression);
}
