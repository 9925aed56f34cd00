/** Clients cut longer results. This leaves room for the fields around the large ones. */
const maxChars = 34_000;

export function fits(value: unknown): boolean {
  return JSON.stringify(value).length <= maxChars;
}

/** As many of the first items as a result has room for, beside `rest`. */
export function fitItems<Item>(items: Item[], rest: unknown = null): Item[] {
  let room = maxChars - JSON.stringify(rest).length;
  const over = items.findIndex((item) => (room -= JSON.stringify(item).length + 1) < 0);
  return over === -1 ? items : items.slice(0, over);
}
