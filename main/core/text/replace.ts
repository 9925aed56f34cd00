import { setImmediate as nextTurn } from 'node:timers/promises';
import { Failure } from '../failure.ts';
import { maxChangeBytes, refuseOver } from '../files/entry.ts';
import { Pacer } from '../pacer.ts';
import { mebibyte } from '../units.ts';
import { describeMiss } from './describe-miss.ts';
import { LineEndings } from './line-endings.ts';

const matchesPerBreath = 4096;
const endsInWord = /[\p{L}\p{N}\p{M}_$]$/u;
const startsInWord = /^[\p{L}\p{N}\p{M}_$]/u;

export interface Replacement {
  pattern: string;
  replacement: string;
  /** How often the pattern must occur. */
  count: number | 'all';
  wholeWord: boolean;
}

/** Replaces literal text and leaves every other character as it is. */
export async function replaceText(
  text: string,
  { pattern, replacement, count, wholeWord }: Replacement,
): Promise<{ edited: string; replacements: number }> {
  // Decoding so much has used up this turn.
  if (text.length > mebibyte) await nextTurn();
  const pacer = new Pacer();
  const endings = new LineEndings(text, pattern);
  const matches = await findMatches(endings.searchable, pattern, wholeWord);
  if (count === 'all' ? matches.length === 0 : matches.length !== count) {
    const code = matches.length === 0 ? 'no_match' : 'count_mismatch';
    throw new Failure(code, describeMiss(endings.searchable, pattern, matches, count));
  }
  const size = text.length + matches.length * (replacement.length - pattern.length);
  refuseOver(maxChangeBytes, size, 'The edited file');

  const blocks: string[] = [];
  let copied = 0;
  for (let first = 0; first < matches.length; first += matchesPerBreath) {
    const parts = matches.slice(first, first + matchesPerBreath).map((match) => {
      const start = endings.positionInText(match);
      const kept = text.slice(copied, start);
      copied = endings.positionInText(match + pattern.length);
      return kept + endings.adapt(replacement, start, copied);
    });
    blocks.push(parts.join(''));
    await pacer.breathe();
  }
  const edited = [...blocks, text.slice(copied)].join('');
  await pacer.breathe();
  return { edited, replacements: matches.length };
}

async function findMatches(text: string, pattern: string, wholeWord: boolean): Promise<number[]> {
  const guardsStart = wholeWord && startsInWord.test(pattern);
  const guardsEnd = wholeWord && endsInWord.test(pattern.slice(-2));
  const pacer = new Pacer();
  const matches: number[] = [];
  for (let at = text.indexOf(pattern), seen = 1; at !== -1; seen += 1) {
    const end = at + pattern.length;
    const isPartOfWord =
      (guardsStart && endsInWord.test(text.slice(Math.max(0, at - 2), at))) ||
      (guardsEnd && startsInWord.test(text.slice(end, end + 2)));
    if (!isPartOfWord) matches.push(at);
    at = text.indexOf(pattern, isPartOfWord ? at + 1 : end);
    if (seen % matchesPerBreath === 0) await pacer.breathe();
  }
  return matches;
}
