import type { JobOutput } from '../../../contract/control/jobs.ts';
import { waitAtMost } from '../../../platform/async.ts';
import { JobText } from './job-text.ts';
import type { Job } from './job.ts';

const maxBytes = 256 * 1024;

interface Reading {
  cursor?: number | undefined;
  fromStart?: boolean | undefined;
  waitMs?: number | undefined;
}

/** For a person's terminal, which draws the escape codes itself. */
export async function readRawOutput(job: Job, reading: Reading): Promise<JobOutput> {
  const { cursor = 0, fromStart, waitMs = 0 } = reading;
  const { changed, isRunning } = job;
  const log = new JobText(job.files.raw);
  const start = Math.max(cursor, log.start, fromStart ? 0 : log.end - maxBytes);
  const { text, to } = log.read(start, start + maxBytes);
  if (text === '' && isRunning && waitMs > 0) {
    await waitAtMost(changed, waitMs);
    return readRawOutput(job, { cursor, fromStart });
  }
  return {
    text,
    cursor: to,
    skipped: start > cursor,
    running: isRunning || start + maxBytes < log.end,
  };
}
