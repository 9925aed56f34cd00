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

const regexToken = /\\.|\[\^?(?:\\.|[^[\]\\])+\]|\{[^}]*\}|./gsu;
/** Flags, verbs, nested classes, and escapes that go on past one letter. */
const tooHard = /\((?:\*|\?(?![:=!]|<[=!]))|\\[^\WwWdDsSbBt]|\[\^?\]|\[(?:\\.|[^\]\\])*\[/;

/** For each alternative of a regex, some texts that every match of it holds. None where that is unsure. */
export function requiredLiterals(pattern: string): string[][] {
  if (tooHard.test(pattern) || /\{[^}]*[^\d,}]/.test(pattern.replaceAll(/\\./g, ''))) return [[]];
  const alternatives = [['']];
  let depth = 0;
  for (const token of pattern.match(regexToken) ?? []) {
    const literals = alternatives.at(-1) ?? [];
    depth += Number(token === '(') - Number(token === ')');
    if (depth === 0 && token === '|') alternatives.push(['']);
    // A quantifier may make the character before it optional, and so may one that follows `+`.
    else if (/^[?*+{]/.test(token)) literals.push(literals.pop()?.slice(0, -1) ?? '', '');
    else if (depth === 0 && /^(\\[^\w<>]|[^\\[().^$])$/su.test(token))
      literals.push((literals.pop() ?? '') + token.replace(/^\\/, ''));
    else literals.push('');
  }
  return alternatives;
}
