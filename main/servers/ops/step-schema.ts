import { z } from 'zod';
import {
  boundedInteger,
  flagField,
  globField,
  lineEndingsField,
  maxContextLines,
  pathField as path,
  searchPatternField,
} from '../fields.ts';

const id = z
  .string()
  .regex(/^[\w-]{1,40}$/, 'must be 1 to 40 of A-Z a-z 0-9 _ -')
  .optional();
const encoding = z.string().max(40).optional();
const expectedHash = z
  .string()
  .regex(/^(?:[\da-fA-F]{64}|\$[\w-]{1,40}\.sha256)$/, 'must be 64 hex digits or $<step id>.sha256')
  .optional();
const ignoring = { include_ignored: flagField, path: path.optional() };
const lineSearch = { glob: globField.optional(), case_sensitive: flagField, ...ignoring };
const transfer = { path, to: path, expected_sha256: expectedHash };

type StepShape<Op extends string, Fields> = { op: z.ZodLiteral<Op>; id: typeof id } & Fields;

function step<Op extends string, Fields extends z.ZodRawShape>(
  op: Op,
  fields: Fields,
): z.ZodObject<StepShape<Op, Fields>, z.core.$strict> {
  return z.strictObject({ op: z.literal(op), id, ...fields }) as z.ZodObject<
    StepShape<Op, Fields>,
    z.core.$strict
  >;
}

export const stepSchema = z.discriminatedUnion('op', [
  step('read_text', {
    path,
    start_line: z.int().min(1).default(1),
    start_char: z.int().min(0).default(0),
    limit: z.int().min(1).optional(),
    max_chars: z.int().min(1).max(262_144).optional(),
    encoding,
  }),
  step('glob', {
    pattern: globField.default('**/*'),
    limit: boundedInteger(500, 1000),
    ...ignoring,
  }),
  step('grep', {
    pattern: searchPatternField,
    limit: boundedInteger(500, 1000),
    regex: flagField,
    context_lines: z.int().min(0).max(maxContextLines).optional(),
    ...lineSearch,
  }),
  step('grep_many', {
    patterns: z.array(searchPatternField.max(128)).min(2).max(20),
    limit: boundedInteger(5, 200),
    ...lineSearch,
  }),
  step('count_lines', { path }),
  step('sha256', { path }),
  step('exists', { path }),
  step('assert_contains', { path, text: z.string().min(1) }),
  step('assert_equal', { path, other: path }),
  step('mkdir', { path }),
  step('write_text', {
    path,
    content: z.string(),
    expected_sha256: expectedHash,
    encoding,
    line_endings: lineEndingsField,
  }),
  step('replace_text', {
    path: path.optional(),
    glob: globField.optional(),
    regex: z.boolean().optional(),
    pattern: z.string().min(1),
    replacement: z.string(),
    count: z.int().min(1).optional(),
    replace_all: flagField,
    whole_word: flagField,
    expected_sha256: expectedHash,
    encoding,
  }),
  step('copy', transfer),
  step('move', transfer),
  step('delete', { path, expected_sha256: expectedHash, recursive: z.boolean().optional() }),
  step('undo', { ref: z.string().min(1).max(100) }),
]);

export type StepSource = z.output<typeof stepSchema>;
export type StepOf<Op extends StepSource['op']> = Extract<StepSource, { op: Op }>;

export function isSearch(source: StepSource): source is StepOf<'glob' | 'grep' | 'grep_many'> {
  return source.op === 'glob' || source.op === 'grep' || source.op === 'grep_many';
}

/** The paths that a step changes, or undefined if it only reads. An undo learns its own later. */
export function changedPaths(source: StepSource): string[] | undefined {
  switch (source.op) {
    case 'mkdir':
    case 'write_text':
    case 'delete':
      return [source.path];
    case 'replace_text':
      return [source.path ?? '.'];
    case 'copy':
      return [source.to];
    case 'move':
      return [source.path, source.to];
    case 'undo':
      return [];
    case 'read_text':
    case 'glob':
    case 'grep':
    case 'grep_many':
    case 'count_lines':
    case 'sha256':
    case 'exists':
    case 'assert_contains':
    case 'assert_equal':
      return undefined;
  }
}
