import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { Failure } from '../failure.ts';

/** Parses JSON as people write it: with comments, trailing commas or a byte order mark. */
export function parseJsonc(source: string): unknown {
  const text = source.replace(/^\uFEFF/, '');
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;

  const problem = printParseErrorCode(first.error)
    .replaceAll(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  throw new Failure('invalid_json', `${problem} ${describePosition(text, first.offset)}.`);
}

export function describePosition(text: string, offset = 0): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return `at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}
