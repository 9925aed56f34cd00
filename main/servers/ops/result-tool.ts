import { z } from 'zod';
import {
  rowStates,
  type Batch,
  type Row,
  type RowData,
  type StoredBatch,
} from '../../core/files/batches/batch.ts';
import type { RowStore } from '../../core/files/batches/row-store.ts';
import { Failure } from '../../platform/errors.ts';
import { boundedInteger } from '../fields.ts';
import { defineTool, jsonResult, type Tool } from '../tool.ts';
import { fitRows } from './fit-rows.ts';
import type { OpsServices } from './run-steps.ts';

const pageOverheadBytes = 200;

const rowFields =
  `step_id operation state root path query line char value lines next_line next_char lossy other sha256 count bytes replacements files paths before after diff error code`.split(
    ' ',
  );
const values = z.array(z.string()).max(512).optional();
const among = (known: readonly string[]): typeof values =>
  z
    .array(z.string().refine((name) => known.includes(name), `must be one of ${known.join(', ')}`))
    .max(50)
    .optional();

const input = z.strictObject({
  details_ref: z.string().min(1).max(100),
  action: z.enum(['page', 'release']).default('page'),
  offset: z.int().min(0).default(0),
  limit: boundedInteger(50, 200),
  max_bytes: boundedInteger(12_000, 262_144, 1024),
  fields: among(rowFields),
  step_ids: values,
  operations: values,
  states: among(rowStates),
  queries: values,
  path_prefix: z.string().max(4096).optional(),
});

type PageRequest = z.output<typeof input>;

export function resultTool({ access, batches, rows }: OpsServices): Tool {
  return defineTool({
    name: 'ops_result',
    title: 'Page results',
    description: "Page, filter or release a batch's rows.",
    annotations: { readOnlyHint: true },
    input,
    access: ({ details_ref: ref }, { caller }) =>
      batches.find(ref, access.guard(caller, caller.workingFolder)),
    run(args, batch) {
      if (!('id' in batch) || batch.status === 'applying')
        return jsonResult(stillRunning(batch, args));
      if (args.action === 'page') return jsonResult(page(rows, batch, args));
      rows.release(batch.id);
      return jsonResult({ released: true });
    },
  });
}

function page(rows: RowStore, batch: StoredBatch, request: PageRequest): object {
  const startedAt = performance.now();
  if (!batch.hasRows) {
    throw new Failure(
      'released',
      `The rows of ${batch.ref} were released or have expired. Run the reads again.`,
    );
  }
  const { offset, limit, fields } = request;
  const total = rows.count(batch.id, request);
  const picked = rows.read(batch.id, request, offset, limit).map((row) => pick(row, fields));
  const items = fitRows(picked, request.max_bytes - pageOverheadBytes);
  const isComplete = offset + items.length >= total;
  return {
    id: batch.ref,
    state: batch.status,
    offset,
    total,
    total_all: batch.facts.rowCount,
    items,
    next_offset: isComplete ? null : offset + items.length,
    complete: isComplete,
    elapsed_ms: Math.round(performance.now() - startedAt),
  };
}

function stillRunning(batch: Batch, { action, offset }: PageRequest): object {
  if (action === 'release') throw new Failure('locked', `The batch ${batch.ref} is still running.`);
  const empty = {
    total: 0,
    total_all: 0,
    items: [],
    next_offset: null,
    complete: false,
    elapsed_ms: 0,
  };
  return { id: batch.ref, state: 'in_progress', offset, ...empty };
}

function pick(row: Row, fields: string[] | undefined): RowData {
  return fields?.length ? Object.fromEntries(fields.map((field) => [field, row[field]])) : row;
}
