import { clipAround, countNewlines } from '../../platform/strings.ts';
import type { EditableText } from './editable-text.ts';

const maxLinesNamed = 5;
const maxProbeLength = 200;
const minProbeLength = 4;

/** Says how often a pattern occurs and where, or which line comes nearest, so one retry is enough. */
export function describeMiss(
  { text, toUnicode }: Pick<EditableText, 'text' | 'toUnicode'>,
  pattern: string,
  matches: number[],
  expected: number | 'all',
): string {
  const lineAt = (position: number): number => countNewlines(text.slice(0, position)) + 1;
  if (matches.length > 0) {
    const lines = matches.slice(0, maxLinesNamed).map(lineAt).join(', ');
    const more = matches.length > maxLinesNamed ? ', …' : '';
    return `The text occurs ${matches.length} times (line ${lines}${more}), not ${expected}. Add context to single one out, or set replace_all.`;
  }
  if (pattern.includes('\n') && text.includes(pattern.replaceAll('\n', '\r')))
    return 'The text occurs 0 times, because these lines end in a lone CR. Write each line break as \\r.';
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
