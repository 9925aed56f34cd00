import { closeSync, fstatSync, read, readSync } from 'node:fs';
import { promisify } from 'node:util';
import { Failure } from '../../platform/errors.ts';
import { mebibyte } from '../../platform/units.ts';
import { openNoFollow } from './open-no-follow.ts';

export const readAsync = promisify(read);

/** Up to this size, a synchronous read or write is over sooner than a trip to the thread pool. */
export const smallFileBytes = 256 * 1024;

/** Larger ones cost Electron more to allocate and collect than they save in reads. */
const chunkBytes = 256 * 1024;

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** A regular file's bytes, up to the size that it had when it was opened. */
export function readChunks(filePath: string): Chunks {
  const descriptor = openNoFollow(filePath);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw notAFile(filePath, stats.isDirectory());
    if (stats.size > smallFileBytes) return streamChunks(filePath);
    const bytes = Buffer.allocUnsafe(stats.size);
    return [bytes.subarray(0, readSync(descriptor, bytes, 0, stats.size, 0))];
  } finally {
    closeSync(descriptor);
  }
}

export function notAFile(filePath: string, isFolder: boolean): Failure {
  const kind = isFolder ? 'a folder' : 'a symlink, pipe, socket or device';
  return new Failure('not_a_file', `${filePath} is ${kind}, not a regular file.`);
}

/** Cuts bytes that are already in memory into pieces that are quick to work through. */
export function* slices(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += mebibyte) {
    yield bytes.subarray(start, start + mebibyte);
  }
}

/** Opens the file anew, so that nothing stays open if nobody reads the chunks. */
async function* streamChunks(filePath: string): AsyncGenerator<Buffer> {
  const descriptor = openNoFollow(filePath);
  try {
    const { size } = fstatSync(descriptor);
    for (let position = 0; position < size;) {
      const buffer = Buffer.allocUnsafe(Math.min(chunkBytes, size - position));
      const { bytesRead } = await readAsync(descriptor, buffer, 0, buffer.length, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    closeSync(descriptor);
  }
}
