import { Failure } from '../../platform/errors.ts';
import { RegexWorker, type RegexMatch } from './regex-worker.ts';

export interface Span {
  start: number;
  end: number;
  replacement: string;
}

/** Finds what a regex replaces, in JavaScript's syntax: `$1`, `$<name>`, `$&` and `$$`. */
export class RegexReplacer extends RegexWorker {
  readonly #template: string;
  readonly #signal: AbortSignal;

  constructor(pattern: string, template: string, wholeWord: boolean, signal: AbortSignal) {
    super(compile(pattern, wholeWord));
    if (/\\[1-9]/.test(template) && pattern.includes('(') && !template.includes('$'))
      throw new Failure('invalid_arguments', 'In the replacement, write a group as $1, not \\1.');
    this.#template = template;
    this.#signal = signal;
  }

  async spansIn(text: string): Promise<Span[]> {
    return (await this.matches(text, this.#signal)).map((match) => ({
      start: match.index,
      end: match.index + (match.groups[0]?.length ?? 0),
      replacement: expand(this.#template, match),
    }));
  }
}

function compile(pattern: string, wholeWord: boolean): RegExp {
  const source = wholeWord ? `(?<![\\w$])(?:${pattern})(?![\\w$])` : pattern;
  try {
    // The Unicode flag refuses needless escapes, such as `\-`, so it is set only where it matters.
    return new RegExp(source, /\\[pPu]\{|[\u{10000}-\u{10ffff}]/u.test(pattern) ? 'gmu' : 'gm');
  } catch (error) {
    throw new Failure('invalid_arguments', `pattern: ${(error as Error).message}`);
  }
}

function expand(template: string, { groups, named = {} }: RegexMatch): string {
  return template.replaceAll(
    /\$(?:([$&])|([1-9]\d?)|<(\w+)>|\{(\d+)\})/g,
    (token: string, ...parts: (string | undefined)[]) => {
      const [sign, digits = '', name, braced] = parts;
      if (sign) return sign === '$' ? '$' : (groups[0] ?? '');
      if (name) return name in named ? (named[name] ?? '') : token;
      const number = braced ?? (Number(digits) < groups.length ? digits : digits.slice(0, 1));
      return Number(number) < groups.length
        ? (groups[Number(number)] ?? '') + digits.slice(number.length)
        : token;
    },
  );
}
