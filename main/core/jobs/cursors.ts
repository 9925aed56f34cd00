const maxStretches = 500;
const newline = 0x0a;

/**
 * A terminal's text is not only appended to: programs redraw its last lines. So a cursor counts
 * every byte that was ever part of the text, and a stretch says where a run of them now stands.
 */
export type Stretch = [cursor: number, position: number];

/** The position from which the text is new to a reader who was given `cursor`. */
export function positionOf(stretches: Stretch[], cursor: number): number {
  const index = stretches.findLastIndex(([start]) => start <= cursor);
  const [start, position] = stretches[index] ?? [cursor, 0];
  return Math.min(position + cursor - start, stretches[index + 1]?.[1] ?? Infinity);
}

/** The cursor for a reader who has seen the text up to its end at `end`. */
export function cursorAt(stretches: Stretch[], end: number): number {
  const [start, position] = stretches.at(-1) ?? [0, 0];
  return start + end - position;
}

/** The stretches after the text from `base` on has changed. A redrawn line is new as a whole. */
export function afterChange(
  stretches: Stretch[],
  base: number,
  before: Buffer,
  after: Buffer,
): Stretch[] {
  const differsAt = before.findIndex((byte, index) => byte !== after[index]);
  if (differsAt === -1) return stretches;
  const position = base + before.subarray(0, differsAt).lastIndexOf(newline) + 1;
  const kept = stretches.filter((stretch) => stretch[1] < position).slice(-maxStretches);
  return [...kept, [cursorAt(stretches, base + before.length), position]];
}
