const maxSegments = 500;
const newline = 0x0a;

/**
 * Programs redraw a terminal's last lines, so its text does not only grow. A cursor therefore
 * counts every byte ever shown, and each segment maps a run of cursors to positions in the current
 * text.
 */
export type CursorSegment = [cursor: number, position: number];

/** The position from which the text is new to a reader who was given `cursor`. */
export function positionOf(stretches: CursorSegment[], cursor: number): number {
  const index = stretches.findLastIndex(([start]) => start <= cursor);
  const [start, position] = stretches[index] ?? [cursor, 0];
  return Math.min(position + cursor - start, stretches[index + 1]?.[1] ?? Infinity);
}

/** The cursor for a reader who has seen the text up to its end at `end`. */
export function cursorAt(stretches: CursorSegment[], end: number): number {
  const [start, position] = stretches.at(-1) ?? [0, 0];
  return start + end - position;
}

/** The segments after the text from `base` on has changed. A redrawn line counts as new. */
export function afterChange(
  stretches: CursorSegment[],
  base: number,
  before: Buffer,
  after: Buffer,
): CursorSegment[] {
  const differsAt = before.findIndex((byte, index) => byte !== after[index]);
  if (differsAt === -1) return stretches;
  const position = base + before.subarray(0, differsAt).lastIndexOf(newline) + 1;
  const kept = stretches.filter((stretch) => stretch[1] < position).slice(-maxSegments);
  return [...kept, [cursorAt(stretches, base + before.length), position]];
}
