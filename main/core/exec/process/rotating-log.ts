import {
  closeSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeSync,
} from 'node:fs';
import path from 'node:path';
import { toFailure } from '../../../platform/errors.ts';
import { mebibyte } from '../../../platform/units.ts';

export const segmentBytes = 512 * mebibyte;

/** A full file becomes FILE.1, then FILE.2 and so on. Only the newest of those is kept. */
export class RotatingLog {
  readonly file: string;
  /** All that was ever appended. */
  size = 0;
  /** Why the log ends early, if it does. The program that it records must run on. */
  problem: string | undefined;
  readonly #segmentBytes: number;
  #descriptor: number | undefined;

  constructor(file: string, limit = segmentBytes) {
    this.file = file;
    this.#segmentBytes = limit;
    this.#attempt(() => {
      mkdirSync(path.dirname(file), { recursive: true });
      this.#descriptor = openSync(file, 'w', 0o600);
    });
  }

  append(bytes: Buffer): void {
    this.#attempt(() => {
      for (let done = 0; done < bytes.length && this.#descriptor !== undefined;) {
        const position = this.size % this.#segmentBytes;
        const length = Math.min(bytes.length - done, this.#segmentBytes - position);
        const written = writeSync(this.#descriptor, bytes, done, length, position);
        done += written;
        this.size += written;
        if (this.size % this.#segmentBytes === 0) this.#rotate();
      }
    });
  }

  /** Writes provisional bytes after the end, which the next append overwrites. */
  setDraft(bytes: Buffer): void {
    this.#attempt(() => {
      if (this.#descriptor === undefined) return;
      const position = this.size % this.#segmentBytes;
      const written = writeSync(this.#descriptor, bytes, 0, bytes.length, position);
      ftruncateSync(this.#descriptor, position + written);
    });
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #rotate(): void {
    const count = this.size / this.#segmentBytes;
    this.close();
    renameSync(this.file, `${this.file}.${count}`);
    this.#descriptor = openSync(this.file, 'w', 0o600);
    rmSync(`${this.file}.${count - 1}`, { force: true });
  }

  #attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.problem ??= `Output was lost. ${toFailure(error, this.file).message}`;
      this.close();
    }
  }
}
