import { setImmediate as nextTurn } from 'node:timers/promises';
import { TimeSlice } from '../../platform/async.ts';
import { assertSizeWithin, Failure } from '../../platform/errors.ts';
import { mebibyte } from '../../platform/units.ts';
import { maxChangeBytes } from '../disk/entry.ts';
import { describeMiss } from './describe-miss.ts';
import type { EditableText } from './editable-text.ts';
import { LineEndings } from './line-endings.ts';

const matchesPerSlice = 4096;
const longestCharacter = 4;
// A byte that is not UTF-8 is most likely a letter.
const endsInWord = /[\p{L}\p{N}\p{M}_$\uFFFD]$/u;
const startsInWord = /^[\p{L}\p{N}\p{M}_$\uFFFD]/u;

type WordGuard = (start: number, end: number) => boolean;

export interface Replacement {
  pattern: string;
  replacement: string;
  /** How often the pattern must occur. */
  count: number | 'all';
  wholeWord: boolean;
}

/** Replaces literal text and leaves every other character as it is. */
export async function replaceText(
  editable: EditableText,
  request: Replacement,
): Promise<{ edited: string; replacements: number }> {
  const { text, fromUnicode, toUnicode } = editable;
  const { count } = request;
  const [pattern, replacement] = [fromUnicode(request.pattern), fromUnicode(request.replacement)];
  // Opening so much has used up this turn.
  if (text.length > mebibyte) await nextTurn();
  const timeSlice = new TimeSlice();
  const endings = new LineEndings(text, pattern);
  const searchable = await endings.searchable();
  const matches = await findMatches(
    searchable,
    pattern,
    request.wholeWord ? wordGuard(searchable, request.pattern, toUnicode) : undefined,
  );
  if (count === 'all' ? matches.length === 0 : matches.length !== count) {
    const code = matches.length === 0 ? 'no_match' : 'count_mismatch';
    throw new Failure(code, describeMiss({ text: searchable, toUnicode }, pattern, matches, count));
  }
  const size = searchable.length + matches.length * (replacement.length - pattern.length);
  assertSizeWithin(maxChangeBytes, size, 'The edited file');

  const blocks: string[] = [];
  let copied = 0;
  for (let first = 0; first < matches.length; first += matchesPerSlice) {
    const parts = matches.slice(first, first + matchesPerSlice).map((match) => {
      const start = endings.positionInText(match);
      const kept = text.slice(copied, start);
      copied = endings.positionInText(match + pattern.length);
      return kept + endings.adapt(replacement, start, copied);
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
