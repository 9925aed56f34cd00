import type { Job } from '../../core/exec/jobs/job.ts';
import type { Jobs } from '../../core/exec/jobs/jobs.ts';
import { plainOutput } from '../../core/text/plain-output.ts';
import { Failure } from '../../platform/errors.ts';
import { fits } from '../fit-result.ts';

const maxTailBytes = 32 * 1024;

export interface TailOptions {
  tail_lines: number;
  cursor?: number | undefined;
}

export function jobIdentity({ summary }: Job): object {
  const { id, name, pid, running, exitCode, startedAt } = summary;
  return {
    job_id: id,
    name,
    pid,
    running,
    exit_code: exitCode,
    started_at: new Date(startedAt).toISOString(),
  };
}

export async function jobStatus(
  jobs: Jobs,
  job: Job,
  { tail_lines: lines, cursor = 0 }: TailOptions,
): Promise<object> {
  const report = await jobs.report(job, job.record.bounds ? job.outputTail() : '');
  const { startedAt, endedAt, killedBy } = job.summary;
  const output = job.text();
  const first = output.positionOf(cursor);
  const from = Math.max(first, output.start, output.end - maxTailBytes);
  const text = plainOutput(output.read(from, output.end).text);
  let tail = lastLines(text, lines);
  while (!fits(tail)) tail = tail.slice(Math.ceil(tail.length / 4)).toWellFormed();
  return {
    ...jobIdentity(job),
    runtime_ms: (endedAt ?? Date.now()) - startedAt,
    output_tail: tail,
    cursor: output.cursor,
    truncated: from > first || tail.length < text.length || undefined,
    rotated: output.start > first || undefined,
    killed_by: killedBy ?? undefined,
    log_error: job.problem,
    ...report,
  };
}

/** A cursor from another job would hide this one's output without a word. */
export function checkCursor(job: Job, cursor = 0): void {
  if (cursor === 0 || cursor <= job.text().cursor) return;
  throw new Failure(
    'invalid_arguments',
    `cursor: the job ${job.record.id} has not given ${cursor}.`,
  );
}

function lastLines(text: string, count: number): string {
  return count === 0
    ? ''
    : text
        .split(/(?<=\n)/)
        .slice(-count)
        .join('');
}
