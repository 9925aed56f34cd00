/** Clients cut longer results. This leaves room for the fields around the large ones. */
export const maxResultChars = 34_000;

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
