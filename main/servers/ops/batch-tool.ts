import { z } from 'zod';
import { assertSizeWithin, Failure } from '../../platform/errors.ts';
import { mebibyte } from '../../platform/units.ts';
import { flagField, keyField, maxBytesField, pathField } from '../fields.ts';
import { jsonBytes } from '../fit-result.ts';
import { defineTool, undoable, type Tool } from '../tool.ts';
import { stepId } from './plan-steps.ts';
import { receiptFor } from './receipt.ts';
import { runSteps, type OpsServices } from './run-steps.ts';
import { changedPaths, stepSchema, type StepSource } from './step-schema.ts';

const maxStepBytes = 8 * mebibyte;

const description = `Run many file steps in one call. Changes apply all or nothing, can be undone, and need a new idempotency_key (resending one is safe). Later steps see earlier ones. Page further rows with ops_result.
Ops (? = optional):
read_text path start_line? limit?
glob pattern(without a slash: any depth) path?
grep pattern(literal unless regex) path? glob? regex? context_lines?
grep_many patterns path? glob?
write_text path content
replace_text path|glob pattern replacement regex?($1) whole_word? replace_all?(else it must occur once; glob replaces all)
copy|move path to (file or folder)
delete path recursive?
mkdir|sha256|count_lines path
exists path (an assertion: fails if it does not)
assert_contains path text
assert_equal path other
undo ref(any tool's details_ref)
To overwrite or delete a file, read it first or give expected_sha256 (a hash, or "$<id>.sha256" of an earlier step). recursive needs neither.`;

const input = z.strictObject({
  steps: z.array(stepSchema).min(1).max(512),
  idempotency_key: keyField.optional(),
  root: pathField.optional(),
  dry_run: flagField,
  max_bytes: maxBytesField,
});

export function batchTool(services: OpsServices): Tool {
  return defineTool({
    name: 'ops_batch',
    title: 'Edit and search files',
    description,
    annotations: { ...undoable, idempotentHint: true },
    input,
    access(args, { caller, signal }) {
      const changing = args.steps.map(changedPaths).filter((paths) => paths !== undefined);
      checkBatch(args, changing.length > 0);
      const level = changing.length > 0 ? 'write' : 'read';
      return services.access.authorize(
        caller,
        { level, folder: args.root, paths: changing.flat(), purpose: purposeOf(args.steps) },
        signal,
      );
    },
    run: async (args, guard, call) => receiptFor(await runSteps(services, args, guard, call), args),
  });
}

function purposeOf(steps: StepSource[]): string {
  const [first, ...rest] = new Set(steps.flatMap((step) => changedPaths(step) ?? []));
  if (first) return `change ${first}${rest.length > 0 ? ` and ${rest.length} more` : ''}`;
  const [step] = steps;
  if (step && 'path' in step && step.path)
    return `read ${step.path}${steps.length > 1 ? ' and more' : ''}`;
  return step?.op === 'undo' ? 'undo an earlier change' : 'search its files';
}

/** What a schema cannot say. It comes before the user is asked anything. */
function checkBatch(
  { steps, idempotency_key: key, dry_run: isDryRun }: z.output<typeof input>,
  isChanging: boolean,
): void {
  if (isChanging && key === undefined && !isDryRun) {
    throw new Failure('invalid_arguments', 'A batch that changes files needs an idempotency_key.');
  }
  assertSizeWithin(maxStepBytes, jsonBytes(steps), 'The list of steps');
  const ids = new Set<string>();
  for (const [index, step] of steps.entries()) {
    const id = stepId(step, index);
    if (ids.has(id))
      throw new Failure('invalid_arguments', `steps[${index}].id: "${id}" is used twice.`);
    ids.add(id);
    if (step.op === 'replace_text' && step.path === undefined && step.glob === undefined)
      throw new Failure('invalid_arguments', `steps[${index}]: give path or glob.`);
    if (step.op === 'replace_text' && step.glob !== undefined && step.expected_sha256)
      throw new Failure(
        'invalid_arguments',
        `steps[${index}]: expected_sha256 is for one file, not a glob.`,
      );
    if (step.op === 'replace_text' && step.replace_all && (step.count ?? 1) > 1) {
      throw new Failure(
        'invalid_arguments',
        `steps[${index}]: give count or replace_all, not both.`,
      );
    }
  }
}
