import { createHash, hash } from 'node:crypto';
import { Pacer } from '../pacer.ts';
import { type Chunks, slices, smallFileBytes } from './read-file.ts';

/** The SHA-256 of the bytes. `onChunk` rides along, so that a large file is read only once. */
export async function digestChunks(
  chunks: Chunks,
  signal?: AbortSignal,
  onChunk?: (chunk: Buffer) => void,
): Promise<string> {
  const hasher = createHash('sha256');
  const pacer = new Pacer();
  for await (const chunk of chunks) {
    signal?.throwIfAborted();
    hasher.update(chunk);
    onChunk?.(chunk);
    await pacer.breathe();
  }
  return hasher.digest('hex');
}

export async function sha256Of(bytes: Buffer): Promise<string> {
  return bytes.length <= smallFileBytes ? hash('sha256', bytes) : digestChunks(slices(bytes));
}
