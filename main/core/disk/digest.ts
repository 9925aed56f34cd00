import { createHash, hash } from 'node:crypto';
import { TimeSlice } from '../../platform/async.ts';
import { mebibyte } from '../../platform/units.ts';
import { slices, type Chunks } from './read-file.ts';

/** `onChunk` sees each chunk too, so that a large file is read only once. */
export async function digestChunks(
  chunks: Chunks,
  signal?: AbortSignal,
  onChunk?: (chunk: Buffer) => void,
): Promise<string> {
  // Most files are one small chunk, and a hasher object costs more than hashing it does.
  const [only] = Array.isArray(chunks) && chunks.length === 1 ? (chunks as Buffer[]) : [];
  if (only) {
    onChunk?.(only);
    return hash('sha256', only);
  }
  const hasher = createHash('sha256');
  const timeSlice = new TimeSlice();
  for await (const chunk of chunks) {
    signal?.throwIfAborted();
    hasher.update(chunk);
    onChunk?.(chunk);
    await timeSlice.yieldIfDue();
  }
  return hasher.digest('hex');
}

export function sha256Of(bytes: Buffer): Promise<string> {
  if (bytes.length <= mebibyte) return Promise.resolve(hash('sha256', bytes));
  return digestChunks(slices(bytes));
}
