import {
  batchFailure,
  type BatchOutcome,
  type Row,
  type RowData,
} from '../../core/files/batches/batch.ts';
import { jsonBytes } from '../fit-result.ts';
import { changedSinceField, failureResult, jsonResult, type ToolResult } from '../tool.ts';
import { fitRows } from './fit-rows.ts';
import type { StepSource } from './step-schema.ts';

const previewRows = 5;
const previewBytes = 16_000;
/** Room for the preview's own field names and offset. */
const previewOverheadBytes = 50;

interface ReceiptOptions {
  steps: StepSource[];
  max_bytes?: number | undefined;
  dry_run: boolean;
}

export function receiptFor(outcome: BatchOutcome, options: ReceiptOptions): ToolResult {
  const [only, second] = options.steps;
  const failure = batchFailure(outcome);
  const isPlainSearch =
    !second && !failure && !options.max_bytes && (outcome.replay ?? 'same') === 'same';
  if (only?.op === 'grep_many' && isPlainSearch)
    return jsonResult(compactReceipt(outcome, only.patterns));

  const head = summarise(outcome, options.dry_run);
  const used =
    jsonBytes(head) + previewOverheadBytes + (failure ? jsonBytes(failure.message) + 50 : 0);
  const receipt = { ...head, ...preview(outcome, options.max_bytes, used) };
  return failure ? failureResult(failure, receipt) : jsonResult(receipt);
}

function summarise({ batch, replay, changedSince = [] }: BatchOutcome, isDryRun: boolean): object {
  const { steps, done, failed, unknown, rowCount, elapsedMs } = batch.facts;
  return {
    status: replay === undefined || replay === 'same' ? batch.status : replay,
    ...(isDryRun && { dry_run: true }),
    steps_total: steps,
    done,
    failed,
    unknown,
    pending: Math.max(0, steps - done - failed - unknown),
    details_ref: batch.ref,
    details_total: rowCount,
    ...gaps(batch.facts),
    elapsed_ms: elapsedMs,
    deduplicated: replay !== undefined,
    ...changedSinceField(batch.facts.root, changedSince),
  };
}

function gaps({ truncated, skipped }: BatchOutcome['batch']['facts']): object {
  return { ...(truncated.length > 0 && { truncated }), ...(skipped.length > 0 && { skipped }) };
}

function preview(
  { rows, replay }: BatchOutcome,
  maxBytes: number | undefined,
  usedBytes: number,
): object {
  if (replay === 'released') return {};
  const isFailed = ({ state }: Row): boolean => state === 'failed' || state === 'unknown';
  const ordered = rows.some(isFailed)
    ? [...rows.filter(isFailed), ...rows.filter((row) => !isFailed(row))]
    : rows;
  const candidates = ordered.values().take(maxBytes ? Infinity : previewRows);
  const shown = fitRows(candidates.map(brief), maxBytes ? maxBytes - usedBytes : previewBytes);
  const seen = new Set(ordered.slice(0, shown.length));
  const firstUnseen = rows.findIndex((row) => !seen.has(row));
  return { preview: shown, preview_next_offset: firstUnseen === -1 ? null : firstUnseen };
}

function brief(row: Row): RowData {
  if (row.state !== 'completed') return row;
  const { operation: _operation, state: _state, ...rest } = row;
  return rest;
}

/** The hits take turns among the terms, so the first few of each are a prefix of the rows. */
function compactReceipt({ batch, rows, replay }: BatchOutcome, terms: string[]): object {
  const locations = new Map<string, unknown[]>(terms.map((term) => [term, []]));
  let shown = 0;
  let room = previewBytes;
  for (const { query = '', path, line, root } of rows) {
    const location = root === undefined ? [path, line] : [path, line, root];
    const ofTerm = locations.get(query);
    room -= jsonBytes(location);
    if (!ofTerm || ofTerm.length === previewRows || room < 0) break;
    ofTerm.push(location);
    shown += 1;
  }
  return {
    status: batch.status,
    details_ref: batch.ref,
    details_total: rows.length,
    preview: Object.fromEntries(locations),
    ...gaps(batch.facts),
    ...(shown < rows.length && { preview_next_offset: shown }),
    ...(replay && { deduplicated: true }),
  };
}
