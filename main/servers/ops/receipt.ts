import {
  batchFailure,
  type BatchOutcome,
  type Row,
  type RowData,
} from '../../core/files/batches/batch.ts';
import { defaultResultBytes, jsonBytes, shareRoom } from '../fit-result.ts';
import { changedSinceField, failureResult, jsonResult, type ToolResult } from '../tool.ts';
import { fitRows } from './fit-rows.ts';
import { changedPaths, type StepSource } from './step-schema.ts';

const previewRows = 5;
const searchRows = 100;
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
  const receipt = { ...head, ...preview(outcome, options, used, failure?.message) };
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

function gaps({ truncated, skipped, notes }: BatchOutcome['batch']['facts']): object {
  return {
    ...(truncated.length > 0 && { truncated }),
    ...(skipped.length > 0 && { skipped }),
    note: notes?.join(' '),
  };
}

/** Each step gets a share of the room. Failed ones come first. */
function preview(
  { rows, replay }: BatchOutcome,
  options: ReceiptOptions,
  usedBytes: number,
  stated: string | undefined,
): object {
  if (replay === 'released') return {};
  const isFailed = ({ state }: Row): boolean => state === 'failed' || state === 'unknown';
  const ordered = [...rows.filter(isFailed), ...rows.filter((row) => !isFailed(row))];
  const steps = Array.from(
    Map.groupBy(
      options.max_bytes ? ordered : usualRows(ordered, options),
      (row) => row.step_id,
    ).values(),
    (own) => {
      const shown = own.map((row) => brief(row, stated));
      return { own, shown, size: jsonBytes(shown) };
    },
  );
  const shares = shareRoom(
    steps.map(({ size }) => size),
    (options.max_bytes ?? defaultResultBytes) - usedBytes,
  );
  const seen = new Set<Row>();
  const fitted = steps.flatMap(({ own, shown, size }, index) => {
    const share = shares[index] ?? 0;
    const taken = share === size ? shown : share > 0 ? fitRows(shown, share - 1) : [];
    for (const row of own.slice(0, taken.length)) seen.add(row);
    return taken;
  });
  const firstUnseen = rows.findIndex((row) => !seen.has(row));
  return { preview: fitted, preview_next_offset: firstUnseen === -1 ? null : firstUnseen };
}

/** Without `max_bytes`: all that was read, a page of each search, and a few of the rows that only confirm. */
function usualRows(rows: Row[], { steps, dry_run: isDryRun }: ReceiptOptions): Row[] {
  const changing = new Set(steps.filter(changedPaths).map(({ op }): string => op));
  const counts = new Map<string, number>();
  return rows.filter(({ step_id: id, operation, state, files }) => {
    const onlyConfirms =
      state === 'completed'
        ? changing.has(operation) && !isDryRun && !files
        : state !== 'failed' && state !== 'unknown';
    const key = onlyConfirms ? '' : id;
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return (counts.get(key) ?? 0) <= (onlyConfirms ? previewRows : searchRows);
  });
}

/** `stated` is the receipt's own error, which no row repeats. */
function brief(row: Row, stated: string | undefined): RowData {
  if (row.state !== 'completed')
    return stated?.includes(String(row['error'])) ? { ...row, error: undefined } : row;
  const { operation: _operation, state: _state, ...rest } = row;
  return rest;
}

/** Rows alternate among the terms, so the first rows hold the first hits of each. */
function compactReceipt({ batch, rows, replay }: BatchOutcome, terms: string[]): object {
  const locations = new Map<string, unknown[]>(terms.map((term) => [term, []]));
  let shown = 0;
  let room = defaultResultBytes;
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
