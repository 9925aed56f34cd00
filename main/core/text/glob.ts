import { Failure } from '../../platform/errors.ts';
import { globMatcher } from './glob-matcher.ts';

export interface Glob {
  /** Takes a path from the root, with forward slashes. */
  matches(file: string): boolean;
  /** The folders that every match lies under, outermost first. */
  folders: string[];
  /** A glob that every match's name fits, if that rules anything out. */
  fileName: string | undefined;
}

/** Reads ripgrep's glob syntax: with no slash a glob matches at any depth, and `!` negates. */
export function parseGlob(source = '**/*'): Glob {
  const isNegated = source.startsWith('!');
  const body = source.slice(isNegated ? 1 : 0).replace(/^\.\//, '/');
  const anchored = /\/./.test(body) ? body.replace(/^\//, '') : `**/${body}`;
  const glob = anchored.endsWith('/') ? `${anchored}**` : anchored;
  const names = glob.split('/');
  assertValidGlob(source, names);

  const matches = compile(source, isNegated ? `${glob}{,/**}` : glob);
  if (isNegated) return { matches: (file) => !matches(file), folders: [], fileName: undefined };

  const last = names.at(-1) ?? '';
  const firstPattern = names.findIndex((name) => /[*?[{\\]/.test(name));
  const isSimple = /^(?:[\w.*?-]|\{[\w.-]+(?:,[\w.-]+)+\})+$/.test(last) && !last.includes('**');
  return {
    matches,
    folders: names.slice(0, firstPattern),
    fileName: isSimple && last !== '*' ? last : undefined,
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
