import type { CapturedStream } from '../../core/exec/commands/captured-stream.ts';
import type { CommandResult } from '../../core/exec/commands/command-runner.ts';
import { Failure } from '../../platform/errors.ts';
import { fits } from '../fit-result.ts';
import { failureResult, jsonResult, type ToolResult } from '../tool.ts';

/** What the two ends of a cut stream take together, at their full lengths. */
const cutBytes = 16 * 1024;

type Shown = { text: string } & Record<string, unknown>;

export function commandResult(
  interpreter: object,
  result: CommandResult,
  timeoutMs: number,
): ToolResult {
  const { exitCode, durationMs, hasBackground } = result;
  const streams = fitStreams(result);
  const fields = {
    ...interpreter,
    exit_code: exitCode ?? null,
    duration_ms: durationMs,
    ...streams,
    ...result.changes,
    ...result.report,
  };
  if (exitCode !== undefined)
    return jsonResult({ ...fields, background: hasBackground || undefined });
  const text = `The command ran past ${timeoutMs} ms, and was ended with all that it started. Raise timeout_ms, or use job_start.`;
  return failureResult(new Failure('timeout', text), { timed_out: true, ...fields });
}

/** Both whole if they fit. Then the ends get shorter, as control characters take six in JSON. */
function fitStreams({
  stdout,
  stderr,
  changes,
  report,
}: CommandResult): Record<'stdout' | 'stderr', Shown> {
  for (let share = Infinity; ; share = Math.min(1, share * 0.75)) {
    const streams = { stdout: show(stdout, share), stderr: show(stderr, share) };
    if (fits([streams, changes, report]) || share < 0.01) return streams;
  }
}

function show(stream: CapturedStream, share: number): Shown {
  const whole = stream.whole(cutBytes * share);
  if (whole) return { text: whole.text, full_output_path: whole.file };
  const { text, size, file, isRotated, problem } = stream.cut(Math.min(1, share));
  return {
    text,
    truncated: true,
    total_bytes: size,
    full_output_path: file,
    rotated: isRotated || undefined,
    log_error: problem,
  };
}
