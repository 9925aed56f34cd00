import { closeSync, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import path from 'node:path';
import { isMissing } from '../../../platform/errors.ts';
import { segmentBytes } from './rotating-log.ts';

/** A log that another process may be writing, as it is now. Positions count from its first byte. */
export class LogReader {
  /** What lies before this was rotated out. */
  readonly start: number;
  readonly end: number;
  readonly #file: string;
  readonly #segmentBytes: number;

  constructor(file: string, limit = segmentBytes) {
    this.#file = file;
    this.#segmentBytes = limit;
    let [count, size] = [-1, 0];
    while (count !== (count = this.#countFull()))
      size = withFile(file, (fd) => fstatSync(fd).size) ?? 0;
    this.start = Math.max(0, count - 1) * limit;
    this.end = count * limit + size;
  }

  read(from: number, to: number): Buffer {
    const bytes = Buffer.alloc(Math.max(0, to - from));
    for (let done = 0; done < bytes.length;) {
      const segment = Math.floor((from + done) / this.#segmentBytes) + 1;
      const position = (from + done) % this.#segmentBytes;
      const length = Math.min(bytes.length - done, this.#segmentBytes - position);
      const read = (fd: number): number => readSync(fd, bytes, done, length, position);
      // The numbered file comes second, in case the log has just been rotated.
      withFile(this.#file, read);
      withFile(`${this.#file}.${segment}`, read);
      done += length;
    }
    return bytes;
  }

  #countFull(): number {
    const prefix = `${path.basename(this.#file)}.`;
    const names = readdirSync(path.dirname(this.#file)).filter((name) => name.startsWith(prefix));
    return Math.max(0, ...names.map((name) => Number(name.slice(prefix.length)) || 0));
  }
}

function withFile<Result>(file: string, work: (descriptor: number) => Result): Result | undefined {
  let descriptor: number | undefined;
  try {
    return work((descriptor = openSync(file, 'r')));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
