import { z } from 'zod';
import { batchFailure, type BatchOutcome, type Row } from '../../core/files/batches/batch.ts';
import { boundedInteger, flagField, globField, pathField, searchPatternField } from '../fields.ts';
import { takeFitting } from '../fit-result.ts';
import { defineTool, textResult, type Tool } from '../tool.ts';
import { runSteps, type OpsServices } from './run-steps.ts';
import { stepSchema } from './step-schema.ts';

const maxPlainChars = 35_000;

interface SingleTool {
  name: string;
  title: string;
  description: string;
  op: string;
  fields: z.ZodRawShape;
  print(outcome: BatchOutcome): string;
}

const singles: SingleTool[] = [
  {
    name: 'ops_inspect_local_file',
    title: 'Read a file',
    description: 'Read a text file.',
    op: 'read_text',
    fields: {
      path: pathField,
      start_line: z.int().min(1).default(1),
      max_chars: boundedInteger(12_000, maxPlainChars),
    },
    print: ({ rows }) => rows.map(printText).join(''),
  },
  {
    name: 'ops_glob',
    title: 'List files',
    description: 'List the files that match a glob, one on each line.',
    op: 'glob',
    fields: { pattern: globField.default('**/*'), limit: boundedInteger(100, 1000) },
    print: (outcome) => printLines(outcome, pathOf),
  },
  {
    name: 'ops_grep',
    title: 'Search files',
    description: 'Find literal text in files, as path:line: text.',
    op: 'grep',
    fields: {
      pattern: searchPatternField,
      glob: globField.optional(),
      limit: boundedInteger(50, 1000),
      case_sensitive: flagField,
    },
    print: (outcome) =>
      printLines(
        outcome,
        (row) => `${pathOf(row)}:${String(row['line'])}: ${String(row['value'])}`,
      ),
  },
];

/** One step each, with plain text for a result. */
export function singleTools(services: OpsServices): Tool[] {
  return singles.map((single) =>
    defineTool({
      name: single.name,
      title: single.title,
      description: single.description,
      annotations: { readOnlyHint: true },
      input: z.strictObject(single.fields),
      access: (_args, { caller, signal }) =>
        services.access.authorize(caller, { level: 'read', purpose: 'read its files' }, signal),
      async run(args, guard, call) {
        const steps = [stepSchema.parse({ op: single.op, ...args })];
        const outcome = await runSteps(services, { steps }, guard, call);
        const failure = batchFailure(outcome);
        if (failure) throw failure;
        return textResult(single.print(outcome));
      },
    }),
  );
}

function printText({ value, next_line: line, next_char: char }: Row): string {
  if (typeof line !== 'number') return String(value);
  const rest = char
    ? `Line ${line} goes on. Read the rest with ops_batch: read_text, start_line ${line}, start_char ${Number(char)}.`
    : `More follows, from line ${line}.`;
  return `${String(value)}\n[${rest}]`;
}

function printLines({ batch, rows }: BatchOutcome, print: (row: Row) => string): string {
  const lines = takeFitting(rows.map(print), maxPlainChars, (line) => line.length);
  const { skipped, notes: reasons = [] } = batch.facts;
  const notes = [...skipped.map((cause) => `Skipped ${cause}`), ...reasons].map(
    (note) => `[${note}]`,
  );
  if (lines.length < rows.length || batch.facts.truncated.length > 0) {
    notes.push('[There are more. Narrow the search, or raise the limit.]');
  }
  return [...lines, ...notes].join('\n');
}

function pathOf({ root, path = '' }: Row): string {
  return typeof root === 'string' ? `${root}/${path}` : path;
}
