/** Lines, or a PDF's pages. `last` takes that many from the end. */
export type Range = { from: number; to: number } | { last: number };

/** What one path gives, before it is known how much room there is for it. */
export interface Excerpt {
  /** About how many bytes it takes whole. */
  size: number;
  render(room: number): string;
  image?: { data: string; mimeType: string };
}

export const wholeFile = { from: 1, to: Infinity };

/** Splits `a.ts:120-200`, `a.ts:120-`, `a.ts:120` or `app.log:-50`. */
export function splitRange(given: string): { name: string; range: Range } {
  const [, name, last, from, to] = /^(.+):(?:-(\d+)|(\d+)(?:-(\d*))?)$/s.exec(given) ?? [];
  if (!name) return { name: given, range: wholeFile };
  return {
    name,
    range: last
      ? { last: Number(last) }
      : { from: Math.max(1, Number(from)), to: Number(to || Infinity) },
  };
}

export function heading(name: string, ...notes: (string | false | undefined)[]): string {
  const remark = notes.filter(Boolean).join('; ');
  // A name with a line break in it could pose as another heading.
  return `==> ${/\p{Cc}/u.test(name) ? JSON.stringify(name) : name}${remark && ` (${remark})`}\n`;
}

export function fixedExcerpt(text: string): Excerpt {
  return { size: Buffer.byteLength(text), render: () => text };
}

/** The first lines that fit in `room` bytes. */
export function linesThatFit(lines: string[], room: number): string[] {
  let left = room;
  const end = lines.findIndex((line) => (left -= Buffer.byteLength(line) + 1) < 0);
  return end === -1 ? lines : lines.slice(0, end);
}
