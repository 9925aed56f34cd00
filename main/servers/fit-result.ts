/** Clients cut longer results. This leaves room for the fields around the large ones. */
export const maxResultChars = 34_000;

/** For the tools that take `max_bytes`. */
export const defaultResultBytes = 32_000;
/** Less than this of a text is of little use. */
export const minShare = 2000;

export function jsonChars(value: unknown): number {
  return JSON.stringify(value).length;
}

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

export function fits(value: unknown): boolean {
  return jsonChars(value) <= maxResultChars;
}

/** The first items, as many as fit in `budget` with a separator after each. */
export function takeFitting<Item>(
  items: Iterable<Item>,
  budget: number,
  sizeOf: (item: Item) => number = jsonChars,
): Item[] {
  const taken: Item[] = [];
  let left = budget;
  for (const item of items) {
    if ((left -= sizeOf(item) + 1) < 0) break;
    taken.push(item);
  }
  return taken;
}

/** The first items, as many as fit in a result beside `rest`. */
export function fitItems<Item>(items: Item[], rest: unknown = null): Item[] {
  return takeFitting(items, maxResultChars - jsonChars(rest));
}

/**
 * Divides room fairly: what is small gets all that it needs, and the rest get equal shares. If those
 * would be too small, the last ones get nothing.
 */
export function shareRoom(sizes: number[], room: number): number[] {
  const served = Math.max(1, takeFitting(sizes, room, (size) => Math.min(size, minShare)).length);
  const ascending = sizes.slice(0, served).toSorted((left, right) => left - right);
  let [left, share] = [room, Infinity];
  for (const [index, size] of ascending.entries()) {
    share = Math.floor(left / (served - index));
    if (size > share) break;
    left -= size;
  }
  return sizes.map((size, index) => (index < served ? Math.min(size, share) : 0));
}
