import { z } from 'zod';
import { assertSizeWithin, Failure } from '../../platform/errors.ts';
import { mebibyte } from '../../platform/units.ts';
import { flagField, keyField, pathField } from '../fields.ts';
import { jsonBytes } from '../fit-result.ts';
import { defineTool, type Tool } from '../tool.ts';
import { stepId } from './plan-steps.ts';
import { receiptFor } from './receipt.ts';
import { runSteps, type OpsServices } from './run-steps.ts';
import { changedPaths, stepSchema, type StepSource } from './step-schema.ts';

const maxStepBytes = 8 * mebibyte;

const description = `Run up to 512 file steps in one call. Changes apply all or nothing, need a unique idempotency_key (resending is safe) and can be undone. Paths are relative to root. Shows 5 rows; set max_bytes (e.g. 30000) for more, or page with ops_result.
Ops (? = optional):
read_text path start_line? limit? max_chars?
glob pattern
grep pattern glob? regex? limit?
grep_many patterns glob? limit? (5 per term)
write_text path content
replace_text path pattern(literal) replacement count?(1) replace_all? whole_word?
copy|move path to
mkdir|delete|exists|sha256|count_lines path
assert_contains path text
assert_equal path other
undo ref(a batch's or command's details_ref)
To overwrite or delete a file give expected_sha256: its hash, or "$<id>.sha256" of an earlier step.`;

const input = z.strictObject({
  steps: z.array(stepSchema).min(1).max(512),
  idempotency_key: keyField.optional(),
  root: pathField.optional(),
  dry_run: flagField,
  max_bytes: z.int().min(1024).max(262_144).optional(),
});

export function batchTool(services: OpsServices): Tool {
  return defineTool({
    name: 'ops_batch',
    description,
    annotations: { idempotentHint: true, openWorldHint: false },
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
  if (step && 'path' in step) return `read ${step.path}${steps.length > 1 ? ' and more' : ''}`;
  return step?.op === 'undo' ? 'undo an earlier change' : 'search its files';
}

/** What a schema cannot say. It comes before the person is asked anything. */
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
    if (step.op === 'replace_text' && step.replace_all && (step.count ?? 1) > 1) {
      throw new Failure(
        'invalid_arguments',
        `steps[${index}]: give count or replace_all, not both.`,
      );
    }
  }
}
