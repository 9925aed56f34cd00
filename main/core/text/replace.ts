import { setImmediate as nextTurn } from 'node:timers/promises';
import { TimeSlice } from '../../platform/async.ts';
import { assertSizeWithin, Failure } from '../../platform/errors.ts';
import { mebibyte } from '../../platform/units.ts';
import { maxChangeBytes } from '../disk/entry.ts';
import { describeMiss } from './describe-miss.ts';
import type { EditableText } from './editable-text.ts';
import { LineEndings } from './line-endings.ts';
import type { RegexReplacer } from './regex-replacer.ts';

const matchesPerSlice = 4096;
const longestCharacter = 4;
// A byte that is not UTF-8 is most likely a letter.
const endsInWord = /[\p{L}\p{N}\p{M}_$\uFFFD]$/u;
const startsInWord = /^[\p{L}\p{N}\p{M}_$\uFFFD]/u;

type WordGuard = (start: number, end: number) => boolean;

export interface Replacement {
  pattern: string;
  replacement: string;
  /** How often the pattern must occur. `all` is at least once. */
  count: number | 'all' | 'any';
  wholeWord: boolean;
  /** Set if the pattern is a regex. The text must then be decoded. */
  regex?: RegexReplacer | undefined;
}

/** Replaces each match and leaves every other character as it is. */
export async function replaceText(
  editable: EditableText,
  request: Replacement,
): Promise<{ edited: string; replacements: number }> {
  const { text, fromUnicode, toUnicode, assertBoundary } = editable;
  const { count, regex } = request;
  const [pattern, replacement] = [fromUnicode(request.pattern), fromUnicode(request.replacement)];
  // Opening so much has used up this turn.
  if (text.length > mebibyte) await nextTurn();
  const timeSlice = new TimeSlice();
  const endings = new LineEndings(text, pattern, regex !== undefined);
  const searchable = await endings.searchable();
  const spans = await regex?.spansIn(searchable);
  const matches =
    spans?.map(({ start }) => start) ??
    (await findMatches(
      searchable,
      pattern,
      request.wholeWord ? wordGuard(searchable, request.pattern, toUnicode) : undefined,
    ));
  if (assertBoundary) for (const match of matches) assertBoundary(searchable, match);
  if (count === 'all' ? matches.length === 0 : count !== 'any' && matches.length !== count) {
    const code = matches.length === 0 ? 'no_match' : 'count_mismatch';
    const miss = describeMiss(
      { text: searchable, toUnicode },
      regex ? undefined : pattern,
      matches,
      count,
    );
    throw new Failure(code, miss);
  }
  const growth =
    spans?.reduce((sum, span) => sum + span.replacement.length - (span.end - span.start), 0) ??
    matches.length * (replacement.length - pattern.length);
  assertSizeWithin(maxChangeBytes, searchable.length + growth, 'The edited file');

  const blocks: string[] = [];
  let copied = 0;
  for (let first = 0; first < matches.length; first += matchesPerSlice) {
    const parts = matches.slice(first, first + matchesPerSlice).map((match, index) => {
      const span = spans?.[first + index];
      const start = endings.positionInText(match);
      const kept = text.slice(copied, start);
      copied = endings.positionInText(span?.end ?? match + pattern.length);
      return kept + endings.adapt(span?.replacement ?? replacement, start, copied);
    });
    blocks.push(parts.join(''));
    await timeSlice.yieldIfDue();
  }
  const edited = [...blocks, text.slice(copied)].join('');
  await timeSlice.yieldIfDue();
  return { edited, replacements: matches.length };
}

async function findMatches(
  text: string,
  pattern: string,
  isPartOfWord?: WordGuard,
): Promise<number[]> {
  const timeSlice = new TimeSlice();
  const matches: number[] = [];
  for (let at = text.indexOf(pattern), seen = 1; at !== -1; seen += 1) {
    const end = at + pattern.length;
    const isMatch = !isPartOfWord?.(at, end);
    if (isMatch) matches.push(at);
    at = text.indexOf(pattern, isMatch ? end : at + 1);
    if (seen % matchesPerSlice === 0) await timeSlice.yieldIfDue();
  }
  return matches;
}

function wordGuard(text: string, pattern: string, toUnicode: EditableText['toUnicode']): WordGuard {
  const guardsStart = startsInWord.test(pattern);
  const guardsEnd = endsInWord.test(pattern.slice(-2));
  return (start, end) =>
    (guardsStart &&
      endsInWord.test(toUnicode(text.slice(Math.max(0, start - longestCharacter), start)))) ||
    (guardsEnd && startsInWord.test(toUnicode(text.slice(end, end + longestCharacter))));
}
