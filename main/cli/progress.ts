import type { Writable } from 'node:stream';

const delayMs = 500;

/** Shows on a terminal that long work is going on, and for how long. */
export async function withProgress<Result>(
  label: string,
  work: Promise<Result>,
  stderr: Writable & { isTTY?: boolean } = process.stderr,
): Promise<Result> {
  if (!stderr.isTTY) return work;
  const began = performance.now();
  let isShown = false;
  const timer = setInterval(() => {
    isShown = true;
    stderr.write(`\r${label}… ${((performance.now() - began) / 1000).toFixed(0)} s`);
  }, delayMs);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    if (isShown) stderr.write('\r\x1b[K');
  }
}
