import { TimeSlice } from '../../../platform/async.ts';
import { Failure, isMissing, toFailure } from '../../../platform/errors.ts';
import { mebibyte } from '../../../platform/units.ts';
import type { BatchFacts, Row, RowData, Step } from './batch.ts';
import { notFound, type Draft } from './draft.ts';

const maxRowBytes = 8 * mebibyte;
const maxSkippedShown = 5;

export interface Simulation {
  rows: Row[];
  rowBytes: number;
  facts: Pick<
    BatchFacts,
    'done' | 'failed' | 'truncated' | 'skipped' | 'notes' | 'failure' | 'undone' | 'subject'
  >;
}

/** Runs every step against the draft. One that fails does not stop the others. */
export async function simulate(
  steps: Step[],
  draft: Draft,
  signal: AbortSignal,
): Promise<Simulation> {
  const rows: Row[] = [];
  const facts: Simulation['facts'] = { done: 0, failed: 0, truncated: [], skipped: [] };
  const earlier = new Map<string, RowData | undefined>();
  const timeSlice = new TimeSlice();
  let rowBytes = 0;

  for (const step of steps) {
    signal.throwIfAborted();
    const { id, operation } = (draft.step = step);
    try {
      const result = await step.run({ draft, signal, earlier });
      rowBytes = addRowBytes(rowBytes, result.rows);
      for (const data of result.rows)
        rows.push({ step_id: id, operation, state: 'completed', ...data });
      earlier.set(id, result.rows[0]);
      if (result.facts)
        Object.assign(facts, result.facts, { undone: { ...facts.undone, ...result.facts.undone } });
      if (result.isTruncated) facts.truncated.push(id);
      facts.skipped.push(
        ...(result.skipped ?? []).slice(0, maxSkippedShown - facts.skipped.length),
      );
      if (result.note && (facts.notes ??= []).length < maxSkippedShown)
        facts.notes.push(`${id}: ${result.note}`);
      facts.done += 1;
    } catch (thrown) {
      signal.throwIfAborted();
      const { message: error, code } = explain(thrown, step, draft);
      const data = { ...pathOf(step), error, code };
      rowBytes += sizeOfRows([data]);
      rows.push({ step_id: id, operation, state: 'failed', ...data });
      facts.failure ??= { error: `Step ${id}: ${error}`, code };
      facts.failed += 1;
    }
    await timeSlice.yieldIfDue();
  }
  return { rows, rowBytes, facts };
}

/** The rows of a refused batch. The good steps' results are dropped, since nothing was applied. */
export function preflightRows(steps: Step[], rows: Row[]): Row[] {
  const failed = new Map(
    rows.filter((row) => row.state === 'failed').map((row) => [row.step_id, row]),
  );
  return steps.map(
    (step) =>
      failed.get(step.id) ?? {
        step_id: step.id,
        operation: step.operation,
        state: 'preflight_ok',
        ...pathOf(step),
      },
  );
}

function pathOf({ path }: Step): RowData {
  return path === undefined ? {} : { path };
}

function explain(error: unknown, step: Step, { guard }: Draft): Failure {
  const filePath = (error as NodeJS.ErrnoException).path;
  const isMissingFile = filePath && isMissing(error);
  return isMissingFile ? notFound(guard, filePath) : toFailure(error, step.path);
}

function sizeOfRows(rows: RowData[]): number {
  let total = 0;
  for (const row of rows) {
    for (const value of Object.values(row))
      total += typeof value === 'string' ? Buffer.byteLength(value) : 8;
  }
  return total;
}

function addRowBytes(used: number, rows: RowData[]): number {
  const total = used + sizeOfRows(rows);
  if (total <= maxRowBytes) return total;
  throw new Failure(
    'too_large',
    "A batch's results take at most 8 MiB. Run this step in another batch.",
  );
}
