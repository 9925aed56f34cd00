import { clipAround, countNewlines } from '../../platform/strings.ts';
import type { EditableText } from './editable-text.ts';

const maxLinesNamed = 5;
const maxProbeLength = 200;
const minProbeLength = 4;

/** Says how often a pattern occurs and where, or which line comes nearest, so one retry is enough. */
export function describeMiss(
  { text, toUnicode }: Pick<EditableText, 'text' | 'toUnicode'>,
  /** Undefined for a regex. */
  pattern: string | undefined,
  matches: number[],
  expected: number | string,
): string {
  const lineAt = (position: number): number => countNewlines(text.slice(0, position)) + 1;
  if (matches.length > 0) {
    const lines = matches.slice(0, maxLinesNamed).map(lineAt).join(', ');
    const more = matches.length > maxLinesNamed ? ', …' : '';
    return `The text occurs ${matches.length} times (line ${lines}${more}), not ${expected}. Add context to single one out, or set replace_all.`;
  }
  if (pattern === undefined) return 'The regex matches 0 times.';
  if (pattern.includes('\n') && text.includes(pattern.replaceAll('\n', '\r')))
    return 'The text occurs 0 times, because these lines end in a lone CR. Write each line break as \\r.';
  const parting = findParting(text, pattern);
  if (parting) {
    const [has, wanted] = [
      lineAround(text, parting.inText),
      lineAround(pattern, parting.inPattern),
    ].map((line) => JSON.stringify(toUnicode(line)));
    return `The text occurs 0 times. It first differs at line ${lineAt(parting.inText)}, where the file has ${has} and the pattern has ${wanted}.`;
  }
  const nearest = findNearest(text, pattern);
  if (nearest === undefined) return 'The text occurs 0 times, and no line is like it.';
  const start = text.slice(0, nearest).lastIndexOf('\n') + 1;
  const end = text.indexOf('\n', nearest);
  const line = toUnicode(
    text.slice(
      Math.max(start, nearest - 1000),
      Math.min(end === -1 ? Infinity : end, nearest + 1000),
    ),
  );
  const shown = clipAround(line, Math.min(nearest - start, 1000), 200).trimEnd();
  return `The text occurs 0 times. The nearest is line ${lineAt(nearest)}: ${shown}`;
}

/** Where the longest start of a pattern that occurs ends, if that is past its first line. */
function findParting(
  text: string,
  pattern: string,
): { inText: number; inPattern: number } | undefined {
  let length = pattern.indexOf('\n', pattern.search(/\S/)) + 1;
  let start = length > 0 ? text.indexOf(pattern.slice(0, length)) : -1;
  if (start === -1) return undefined;
  for (let missing = pattern.length; missing - length > 1;) {
    const middle = Math.floor((length + missing) / 2);
    const found = text.indexOf(pattern.slice(0, middle), start);
    if (found === -1) missing = middle;
    else [length, start] = [middle, found];
  }
  return { inText: start + length, inPattern: length };
}

function lineAround(text: string, position: number): string {
  const before =
    text
      .slice(Math.max(0, position - 100), position)
      .split('\n')
      .at(-1) ?? '';
  return before + (text.slice(position, position + 100).split('\n')[0] ?? '');
}

/** Looks for ever shorter ends of the pattern's first line: a few scans, however large the file. */
function findNearest(text: string, pattern: string): number | undefined {
  const [probe = ''] = pattern.trim().slice(0, maxProbeLength).split(/\s*\n/);
  for (let length = probe.length; length >= minProbeLength; length = Math.floor(length / 2)) {
    for (const part of new Set([probe.slice(0, length), probe.slice(-length)])) {
      const position = text.indexOf(part);
      if (position !== -1) return position;
    }
  }
  return undefined;
}
