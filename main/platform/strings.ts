/** The start of `text`, at most `length` long, without splitting a surrogate pair. */
export function clipEnd(text: string, length: number): string {
  const splitsPair = (text.codePointAt(length - 1) ?? 0) > 0xffff;
  return text.slice(0, splitsPair ? length - 1 : length);
}

/** About `length` characters around position `at`, with an ellipsis for each end that is cut. */
export function clipAround(text: string, at: number, length: number): string {
  if (text.length <= length) return text;
  const start = Math.max(0, Math.min(at - Math.floor(length / 3), text.length - length));
  const middle = text.slice(start, start + length).toWellFormed();
  return `${start > 0 ? '…' : ''}${middle}${start + length < text.length ? '…' : ''}`;
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) count += 1;
  return count;
}

export function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}
