import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { Failure } from '../failure.ts';

/** Parses JSON as people write it: with comments, trailing commas or a byte order mark. */
export function parseJsonc(source: string): unknown {
  const text = source.replace(/^\uFEFF/, '');
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;

  const lines = text.slice(0, first.offset).split(/\r\n?|\n/);
  const problem = printParseErrorCode(first.error)
    .replaceAll(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const column = (lines.at(-1)?.length ?? 0) + 1;
  throw new Failure('invalid_json', `${problem} at line ${lines.length}, column ${column}.`);
}
