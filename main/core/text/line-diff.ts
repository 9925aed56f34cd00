import { diffArrays } from 'diff';

/** Past this many edits between two anchors, the lines between them count as all replaced. */
const maxEditLength = 400;
const maxDepth = 6;

/** Old lines that new ones replace. The ends are exclusive, and either side may be empty. */
export interface Hunk {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

/**
 * A patience diff: lines that occur once on each side anchor the rest. The library alone takes
 * time in the square of the number of edits, which is too slow for what a formatter does.
 */
export function diffLines(oldLines: string[], newLines: string[]): Hunk[] {
  const hunks: Hunk[] = [];

  function compare({ oldStart, oldEnd, newStart, newEnd }: Hunk, depth: number): void {
    const hasBoth = (): boolean => oldStart < oldEnd && newStart < newEnd;
    while (hasBoth() && oldLines[oldStart] === newLines[newStart])
      [oldStart, newStart] = [oldStart + 1, newStart + 1];
    while (hasBoth() && oldLines[oldEnd - 1] === newLines[newEnd - 1])
      [oldEnd, newEnd] = [oldEnd - 1, newEnd - 1];
    if (oldStart === oldEnd && newStart === newEnd) return;
    if (!hasBoth()) return void hunks.push({ oldStart, oldEnd, newStart, newEnd });

    const [oldPart, newPart] = [oldLines.slice(oldStart, oldEnd), newLines.slice(newStart, newEnd)];
    const anchors = depth < maxDepth ? findAnchors(oldPart, newPart) : [];
    if (anchors.length === 0)
      return void hunks.push(...compareWithLibrary(oldPart, newPart, oldStart, newStart));
    let [oldAt, newAt] = [oldStart, newStart];
    for (const [oldIndex, newIndex] of [...anchors, [oldPart.length, newPart.length] as const]) {
      compare(
        {
          oldStart: oldAt,
          oldEnd: oldStart + oldIndex,
          newStart: newAt,
          newEnd: newStart + newIndex,
        },
        depth + 1,
      );
      [oldAt, newAt] = [oldStart + oldIndex + 1, newStart + newIndex + 1];
    }
  }

  compare({ oldStart: 0, oldEnd: oldLines.length, newStart: 0, newEnd: newLines.length }, 0);
  return hunks;
}

/** The longest run of lines that are unique on both sides and come in the same order on both. */
function findAnchors(oldLines: string[], newLines: string[]): [number, number][] {
  const [inOld, inNew] = [uniqueLines(oldLines), uniqueLines(newLines)];
  interface Link {
    pair: [number, number];
    previous: Link | undefined;
  }
  const tails: Link[] = [];
  for (const [line, oldIndex] of inOld) {
    const newIndex = inNew.get(line) ?? -1;
    if (oldIndex === -1 || newIndex === -1) continue;
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((tails[middle]?.pair[1] ?? 0) < newIndex) low = middle + 1;
      else high = middle;
    }
    tails[low] = { pair: [oldIndex, newIndex], previous: tails[low - 1] };
  }
  const anchors: [number, number][] = [];
  for (let link = tails.at(-1); link; link = link.previous) anchors.push(link.pair);
  return anchors.toReversed();
}

/** Each line's index, or -1 if it occurs more than once. */
function uniqueLines(lines: string[]): Map<string, number> {
  const indexes = new Map<string, number>();
  for (const [index, line] of lines.entries()) indexes.set(line, indexes.has(line) ? -1 : index);
  return indexes;
}

function compareWithLibrary(
  oldLines: string[],
  newLines: string[],
  oldStart: number,
  newStart: number,
): Hunk[] {
  const isSingle = oldLines.length === 1 && newLines.length === 1;
  const parts = isSingle ? undefined : diffArrays(oldLines, newLines, { maxEditLength });
  if (!parts)
    return [
      {
        oldStart,
        oldEnd: oldStart + oldLines.length,
        newStart,
        newEnd: newStart + newLines.length,
      },
    ];
  const hunks: Hunk[] = [];
  let [oldAt, newAt] = [oldStart, newStart];
  for (const { added, removed, count } of parts) {
    const last = hunks.at(-1);
    const start =
      last?.oldEnd === oldAt && last.newEnd === newAt && (added || removed)
        ? hunks.pop()
        : undefined;
    const from = { oldStart: start?.oldStart ?? oldAt, newStart: start?.newStart ?? newAt };
    [oldAt, newAt] = [oldAt + (added ? 0 : count), newAt + (removed ? 0 : count)];
    if (added || removed) hunks.push({ ...from, oldEnd: oldAt, newEnd: newAt });
  }
  return hunks;
}
