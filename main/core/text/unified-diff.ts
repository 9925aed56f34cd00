import { countNewlines } from '../../platform/strings.ts';
import { diffLines, type Hunk } from './line-diff.ts';

const contextLines = 3;
const blockChars = 4096;

/** The hunks of a unified diff or, if more than `maxChars` differ, a line that says so. */
export function diffTexts(oldText: string, newText: string, maxChars = Infinity): string {
  // Most edits touch little of a large file, which is not worth splitting into lines.
  const start = sameStart(oldText, newText);
  const end = sameEnd(oldText.slice(start), newText.slice(start));
  const [oldPart = '', newPart = ''] = [oldText, newText].map((text) =>
    text.slice(start, text.length - end),
  );
  const offset = countNewlines(oldText.slice(0, start));
  if (oldPart.length + newPart.length > maxChars)
    return `Too much differs to show: ${countNewlines(oldPart)} lines from line ${offset + 1} become ${countNewlines(newPart)}.\n`;

  const [oldLines, newLines] = [splitAfterNewlines(oldPart), splitAfterNewlines(newPart)];
  const groups: Hunk[][] = [];
  for (const hunk of diffLines(oldLines, newLines)) {
    const group = groups.at(-1);
    if (group && hunk.oldStart - (group.at(-1)?.oldEnd ?? 0) <= 2 * contextLines) group.push(hunk);
    else groups.push([hunk]);
  }
  return groups.map((group) => formatGroup(group, oldLines, newLines, offset)).join('');
}

function formatGroup(
  group: Hunk[],
  oldLines: string[],
  newLines: string[],
  offset: number,
): string {
  const { oldStart = 0, newStart = 0 } = group[0] ?? {};
  const { oldEnd = 0, newEnd = 0 } = group.at(-1) ?? {};
  const [before, after] = [
    Math.min(contextLines, oldStart),
    Math.min(contextLines, oldLines.length - oldEnd),
  ];
  const range = (start: number, end: number): string => {
    const count = before + end - start + after;
    return `${offset + start - before + (count === 0 ? 0 : 1)},${count}`;
  };
  const marked = (sign: string, lines: string[]): string =>
    lines
      .map(
        (line) => sign + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`),
      )
      .join('');

  let text = `@@ -${range(oldStart, oldEnd)} +${range(newStart, newEnd)} @@\n`;
  let at = oldStart - before;
  for (const hunk of group) {
    text += marked(' ', oldLines.slice(at, hunk.oldStart));
    text += marked('-', oldLines.slice(hunk.oldStart, (at = hunk.oldEnd)));
    text += marked('+', newLines.slice(hunk.newStart, hunk.newEnd));
  }
  return text + marked(' ', oldLines.slice(at, at + after));
}

function splitAfterNewlines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** How much of the start can be left out: whole lines that are the same, less the context. */
function sameStart(left: string, right: string): number {
  let same = 0;
  const block = (text: string): string => text.slice(same, same + blockChars);
  while (same + blockChars < left.length && block(left) === block(right)) same += blockChars;
  for (let line = 0; line <= contextLines && same > 0; line += 1) {
    same = left.slice(0, same - 1).lastIndexOf('\n') + 1;
  }
  return same;
}

function sameEnd(left: string, right: string): number {
  let same = 0;
  const block = (text: string): string =>
    text.slice(text.length - same - blockChars, text.length - same);
  const shorter = Math.min(left.length, right.length);
  while (same + blockChars < shorter && block(left) === block(right)) same += blockChars;
  for (let line = 0; line <= contextLines && same > 0; line += 1) {
    const newline = left.indexOf('\n', left.length - same);
    same = newline === -1 ? 0 : left.length - newline - 1;
  }
  return same;
}
