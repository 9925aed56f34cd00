import picomatch from 'picomatch';
import { Failure } from '../failure.ts';

/** The matcher backtracks, so more wildcards than this in one name could stall the host. */
const maxStarsInName = 4;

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
  refuseUnusable(source, names);

  // To ripgrep these are plain characters, and folders such as `(auth)` are common.
  const plain = glob.replaceAll(/\\.|[()|+@"]/g, (text) =>
    text.length === 1 ? `[${text}]` : text,
  );
  const options = { dot: true, noextglob: true, nonegate: true, posix: true, windows: false };
  const matches = picomatch(isNegated ? [plain, `${plain}/**`] : plain, options);
  if (isNegated) return { matches: (file) => !matches(file), folders: [], fileName: undefined };

  const last = names.at(-1) ?? '';
  const firstPattern = names.findIndex((name) => /[*?[{\\]/.test(name));
  const isSimple = /^(?:[\w.*?-]|\{[\w.-]+(?:,[\w.-]+)+\})+$/.test(last) && !last.includes('**');
  return {
    matches: (file) => matches(file),
    folders: names.slice(0, firstPattern),
    fileName: isSimple && last !== '*' ? last : undefined,
  };
}

function refuseUnusable(source: string, names: string[]): void {
  const refuse = (why: string): never => {
    throw new Failure('invalid_arguments', `The glob "${source}" ${why}.`);
  };
  const count = (text: string, part: RegExp): number => text.match(part)?.length ?? 0;
  const unescaped = source.replaceAll(/\\.|\[[^\]]+\]/g, '');
  if (names.includes('..')) refuse('has "..", but a search stays inside its root');
  if (count(unescaped, /\{/g) !== count(unescaped, /\}/g)) refuse('has an unmatched brace');
  if (unescaped.includes('[')) refuse('has an unclosed "["');
  const alternatives = names.map((name) =>
    name.replaceAll(/\{[^{}]*\}/g, (group) => (group.includes('*') ? '*' : '')),
  );
  const stars = [...alternatives, ...source.split(/[/{,}]/)].map((name) => count(name, /\*+/g));
  if (Math.max(...stars, count(source, /\*\*/g)) > maxStarsInName) refuse('has too many wildcards');
}
