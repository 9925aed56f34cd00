import { parse, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { Failure } from '../../platform/errors.ts';

const options = { allowTrailingComma: true };

/** Parses JSON as people write it: with comments, trailing commas or a byte order mark. */
export function parseJsonc(source: string): unknown {
  const text = source.replace(/^\uFEFF/, '');
  return strictly(text, (errors): unknown => parse(text, errors, options));
}

/** The same, with the place of each value in `source`. */
export function parseJsoncTree(source: string): Node | undefined {
  const text = source.replace(/^\uFEFF/, ' ');
  return strictly(text, (errors) => parseTree(text, errors, options));
}

/** The library mends what it cannot parse, and only lists the errors. */
function strictly<Value>(text: string, read: (errors: ParseError[]) => Value): Value {
  const errors: ParseError[] = [];
  const value = read(errors);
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
