/** Rewrites the few things that JavaScript spells differently from both of ripgrep's engines. */
export function toRipgrepSyntax(pattern: string): string {
  return pattern.replaceAll(/\[(?:\\.|[^\]\\])*\]|\\u[\da-f]{4}|\\u\{[\da-f]+\}|\\./gi, (part) => {
    if (part === '[^]') return '.';
    if (part === '\\<' || part === '\\>') return part.slice(1);
    return part.replaceAll(
      /\\u([\da-f]{4})|\\u\{([\da-f]+)\}|\\.|(?<!^)[[&~]/gi,
      (piece, short?: string, long?: string) => {
        if (short ?? long) return `\\x{${short ?? long}}`;
        return piece.length === 1 ? `\\${piece}` : piece;
      },
    );
  });
}
