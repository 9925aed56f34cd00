import { close, constants, openSync, renameSync } from 'node:fs';
import { promisify } from 'node:util';

const closeAsync = promisify(close);
/** Linux's O_PATH, which holds a file without needing the right to read it. */
const pathOnly = 0o10000000 | constants.O_NOFOLLOW;

/**
 * Renames at once, and resolves when the old file's space is free. Freeing it is most of a
 * rename's time, and holding the file open moves that to the thread pool. Linux only.
 */
export function replaceFile(from: string, to: string): Promise<void> {
  const old = openSync(to, pathOnly);
  let freed: Promise<void>;
  try {
    renameSync(from, to);
  } finally {
    freed = closeAsync(old).catch(() => undefined);
  }
  return freed;
}
