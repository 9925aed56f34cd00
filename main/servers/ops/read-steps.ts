import { digestChunks } from '../../core/disk/digest.ts';
import type { RowData, StepContext } from '../../core/files/batches/batch.ts';
import { binaryFailure, scanText } from '../../core/text/scan-text.ts';
import { positionAfter, TextWindow } from '../../core/text/text-window.ts';
import { Failure } from '../../platform/errors.ts';
import { countNewlines } from '../../platform/strings.ts';
import type { StepOf } from './step-schema.ts';

export async function readText(
  step: StepOf<'read_text'>,
  { draft, signal }: StepContext,
): Promise<RowData> {
  const { start_line: startLine, start_char: startChar, encoding } = step;
  const { filePath, path, chunks } = draft.open(step.path);
  const window = new TextWindow({
    startLine,
    startChar,
    maxLines: step.limit ?? Infinity,
    maxChars: step.max_chars ?? Infinity,
  });
  const scanned = await scanText(chunks, { encoding, signal }, (text) => window.add(text));
  if (scanned.isBinary) throw binaryFailure(path);
  const { lines } = window;
  if (startLine > lines + 1) {
    throw new Failure(
      'invalid_arguments',
      `start_line is ${startLine}, but ${path} has ${lines} lines.`,
    );
  }
  draft.seen.noteRead(filePath, scanned.sha256);
  const { text, hasMore } = window.finish();
  return {
    path,
    line: startLine,
    ...(startChar > 0 && { char: startChar }),
    value: text,
    lines,
    sha256: scanned.sha256,
    ...(hasMore && positionAfter(text, startLine, startChar)),
    ...(!scanned.isExact && text.includes('\uFFFD') && { lossy: true }),
  };
}

export async function countLines(
  step: StepOf<'count_lines'>,
  { draft, signal }: StepContext,
): Promise<RowData> {
  const { path, chunks } = draft.open(step.path);
  let count = 0;
  const { sha256 } = await scanText(chunks, { signal }, (text) => (count += countNewlines(text)));
  return { path, count, sha256 };
}

export async function hashFile(
  given: string,
  { draft, signal }: StepContext,
): Promise<{ path: string; sha256: string }> {
  const { path, chunks } = draft.open(given);
  return { path, sha256: await digestChunks(chunks, signal) };
}

export function assertExists(step: StepOf<'exists'>, { draft }: StepContext): RowData {
  const filePath = draft.guard.resolve(step.path);
  if (draft.kindOf(filePath) === 'absent') throw draft.notFound(filePath);
  return { path: draft.guard.display(filePath), value: true };
}

export async function assertContains(
  step: StepOf<'assert_contains'>,
  { draft, signal }: StepContext,
): Promise<RowData> {
  const { path, chunks } = draft.open(step.path);
  const isExact = step.text.includes('\r');
  let isFound = false;
  let tail = '';
  const { sha256 } = await scanText(chunks, { signal }, (text) => {
    if (isFound) return;
    const recent = tail + text;
    isFound = (isExact ? recent : recent.replaceAll('\r\n', '\n')).includes(step.text);
    // With CRLF, a match that spans two chunks is up to twice as long as the text.
    tail = recent.slice(-2 * step.text.length);
  });
  if (!isFound) throw new Failure('assertion_failed', `${path} does not contain the text.`);
  return { path, value: true, sha256 };
}

export async function assertEqual(
  step: StepOf<'assert_equal'>,
  context: StepContext,
): Promise<RowData> {
  const { path, sha256 } = await hashFile(step.path, context);
  const other = await hashFile(step.other, context);
  if (sha256 !== other.sha256)
    throw new Failure('assertion_failed', `${path} and ${other.path} differ.`);
  return { path, other: other.path, value: true, sha256 };
}
