import { stripVTControlCharacters } from 'node:util';
import { waitAtMost } from '../../../platform/async.ts';
import { RegexWorker } from '../../text/regex-worker.ts';
import type { JobText } from './job-text.ts';
import type { Job } from './job.ts';

const quietMs = 300;
const pieceBytes = 256 * 1024;
/** A match may span two pieces by this much. */
const overlapBytes = 8 * 1024;

export interface Wait {
  timeoutMs: number;
  pattern?: RegExp | undefined;
  /** Only output after this can match. */
  cursor: number;
}

export type WaitEnd = 'ended' | 'matched' | 'timed_out';

export async function waitForJob(job: Job, wait: Wait, signal: AbortSignal): Promise<WaitEnd> {
  const { timeoutMs, pattern, cursor } = wait;
  if (!pattern) return (await waitAtMost(job.ended, timeoutMs, signal)) ? 'ended' : 'timed_out';

  const deadline = performance.now() + timeoutMs;
  const tester = new RegexWorker(pattern);
  try {
    for (let scanned = 0; ;) {
      const [changed, wasRunning, text] = [job.changed, job.isRunning, job.text()];
      const first = Math.max(text.positionOf(cursor), text.start);
      const from = Math.max(first, scanned);
      const piece = from < text.end ? pieceAt(text, first, from) : '';
      if (piece !== '' && (await tester.test(stripVTControlCharacters(piece), signal)))
        return 'matched';

      const isCaughtUp = from + pieceBytes >= text.end;
      if (isCaughtUp && !wasRunning) return 'ended';
      scanned = isCaughtUp ? text.settled : from + pieceBytes;
      const leftMs = deadline - performance.now();
      if (leftMs <= 0) return 'timed_out';
      if (isCaughtUp && !(await waitAtMost(changed, leftMs, signal))) return 'timed_out';
    }
  } finally {
    tester[Symbol.dispose]();
  }
}

/** Where it can, a piece begins and ends with a line, so that `^` and `$` keep their meaning. */
function pieceAt(text: JobText, first: number, from: number): string {
  const start = Math.max(first, from - overlapBytes);
  const piece = text.read(start, from + pieceBytes).text;
  const margin = overlapBytes / 4;
  const begin = start > first ? piece.slice(0, margin).indexOf('\n') + 1 : 0;
  const lastBreak = piece.lastIndexOf('\n');
  const isCut = from + pieceBytes < text.end && lastBreak > piece.length - margin;
  return piece.slice(begin, isCut ? lastBreak : undefined);
}

/** Waits until the job's output pauses or the job ends. False if neither happened in time. */
export async function waitForQuiet(
  job: Job,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<boolean> {
  for (const deadline = performance.now() + timeoutMs; performance.now() < deadline;) {
    if (!job.isRunning || !(await waitAtMost(job.changed, quietMs, signal))) return true;
  }
  return false;
}
