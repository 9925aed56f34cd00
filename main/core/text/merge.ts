import { isDeepStrictEqual } from 'node:util';
import { diffLines } from './line-diff.ts';

/** Lines of the base, and what one side has in their place. */
interface Edit {
  start: number;
  end: number;
  lines: string[];
}

/**
 * A three-way merge by lines. Unlike git's, it takes edits to neighbouring lines. Undefined if both
 * sides changed the same line, or a side is binary.
 */
export function merge(base: Buffer, left: Buffer, right: Buffer): Buffer | undefined {
  if ([base, left, right].some((bytes) => bytes.includes(0))) return undefined;
  // One character for each byte, so that any encoding comes through unchanged.
  const linesOf = (bytes: Buffer): string[] => bytes.toString('latin1').split('\n');
  const baseLines = linesOf(base);
  const edits = [left, right]
    .flatMap((side) => findEdits(baseLines, linesOf(side)))
    .toSorted((a, b) => a.start - b.start || a.end - b.end);

  const parts: string[][] = [];
  let last: Edit | undefined;
  for (const edit of edits) {
    const isSamePlace = edit.start === last?.start && edit.end === last.end;
    if (isSamePlace && isDeepStrictEqual(edit.lines, last?.lines)) continue;
    if (isSamePlace || edit.start < (last?.end ?? 0)) return undefined;
    parts.push(baseLines.slice(last?.end ?? 0, edit.start), edit.lines);
    last = edit;
  }
  parts.push(baseLines.slice(last?.end ?? 0));
  return Buffer.from(parts.flat().join('\n'), 'latin1');
}

function findEdits(base: string[], side: string[]): Edit[] {
  return diffLines(base, side).flatMap(({ oldStart, oldEnd, newStart, newEnd }) =>
    splitEdit(base.slice(oldStart, oldEnd), side.slice(newStart, newEnd), oldStart),
  );
}

/** A formatter changes long runs of lines. Split line by line, they leave room for other edits. */
function splitEdit(old: string[], lines: string[], start: number): Edit[] {
  const wordsOf = (line: string): string => line.replaceAll(/[\s;,'"`()]/g, '');
  const tail = {
    oldStart: old.length,
    oldEnd: old.length,
    newStart: lines.length,
    newEnd: lines.length,
  };
  const edits: Edit[] = [];
  let [oldAt, newAt] = [0, 0];
  for (const hunk of [...diffLines(old.map(wordsOf), lines.map(wordsOf)), tail]) {
    for (; oldAt < hunk.oldStart; [oldAt, newAt] = [oldAt + 1, newAt + 1])
      edits.push({
        start: start + oldAt,
        end: start + oldAt + 1,
        lines: lines.slice(newAt, newAt + 1),
      });
    if (hunk !== tail)
      edits.push({
        start: start + oldAt,
        end: start + hunk.oldEnd,
        lines: lines.slice(newAt, hunk.newEnd),
      });
    [oldAt, newAt] = [hunk.oldEnd, hunk.newEnd];
  }
  return edits;
}
