import { Failure } from '../../platform/errors.ts';
import { isAscii } from '../../platform/strings.ts';
import { globMatcher } from './glob-matcher.ts';

export interface Glob {
  /** Takes a path from the root, with forward slashes. */
  matches(file: string): boolean;
  /** The folders that every match lies under, outermost first. */
  folders: string[];
  /** A glob that every match's name fits, if that rules anything out. */
  fileName: string | undefined;
}

/** A name such as `[id]` or `[...slug].tsx`, which web frameworks give to their routes. */
const routeName = /(?<=^|\/)\[+[\w.-]+\]+(?=$|[./])/g;

export function escapeGlob(text: string): string {
  return text.replaceAll(/[^\p{L}\p{N}\p{M}/._-]/gu, '\\$&');
}

/** As a name, and also as a class of characters if it can plainly be one. */
function withLiteral(name: string): string {
  return /^\[(\w+|(a-[a-z]|A-[A-Z]|0-\d)+)\]$/.test(name)
    ? `{${name},${escapeGlob(name)}}`
    : escapeGlob(name);
}

/**
 * Reads ripgrep's glob syntax: with no slash a glob matches at any depth, and `!` negates. A plain
 * name without an extension also covers all in a folder of that name.
 */
export function parseGlob(source = '**/*'): Glob {
  const isNegated = source.startsWith('!');
  const body = source
    .normalize()
    .slice(isNegated ? 1 : 0)
    .replace(/^\.\//, '/')
    .replaceAll(routeName, withLiteral);
  const anchored = /\/./.test(body) ? body.replace(/^\//, '') : `**/${body}`;
  const glob = anchored.endsWith('/') ? `${anchored}**` : anchored;
  const names = glob.split('/');
  assertValidGlob(source, names);

  const last = names.at(-1) ?? '';
  const mayBeFolder = isNegated || /^\.?[^*?.]+$/.test(last);
  const matcher = compile(source, mayBeFolder ? `${glob}{,/**}` : glob);
  const [ending = ''] = /(?<=^|[*?/\]}])[\w.-]+$/.exec(last) ?? [];
  const matches = (file: string): boolean =>
    (mayBeFolder ? file.includes(ending) : file.endsWith(ending)) && matcher(file.normalize());
  if (isNegated) return { matches: (file) => !matches(file), folders: [], fileName: undefined };

  const firstPattern = names.findIndex((name) => /[*?[{\\]/.test(name) || !isAscii(name));
  const isSimple = /^(?:[\w.*?-]|\{[\w.-]+(?:,[\w.-]+)+\})+$/.test(last) && !last.includes('**');
  return {
    matches,
    folders: names.slice(0, firstPattern),
    fileName: isSimple && !mayBeFolder && last !== '*' ? last : undefined,
  };
}

function assertValidGlob(source: string, names: string[]): void {
  const refuse = (why: string): never => {
    throw new Failure('invalid_arguments', `The glob "${source}" ${why}.`);
  };
  const count = (text: string, part: RegExp): number => text.match(part)?.length ?? 0;
  const unescaped = source.replaceAll(/\\.|\[[^\]]+\]/g, '');
  if (names.includes('..')) refuse('has "..", but a search stays inside its root');
  if (count(unescaped, /\{/g) !== count(unescaped, /\}/g)) refuse('has an unmatched brace');
  if (unescaped.includes('[')) refuse('has an unclosed "["');
}

function compile(source: string, glob: string): Glob['matches'] {
  try {
    return globMatcher(glob);
  } catch {
    throw new Failure('invalid_arguments', `The glob "${source}" has a range that runs backwards.`);
  }
}
