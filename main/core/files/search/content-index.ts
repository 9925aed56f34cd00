import { once } from 'node:events';
import path from 'node:path';
import { builtFile } from '../../../platform/app-files.ts';
import { startOwnScript } from '../../../platform/own-script.ts';
import { mebibyte } from '../../../platform/units.ts';
import { mayHold } from './trigrams.ts';

const maxBytes = 128 * mebibyte;
const filesPerMessage = 1000;
/** Fewer are quicker to search each time than to index. */
const minUnindexed = 50;

export interface Signatures {
  bytes: Uint8Array;
  /** Zero for a file that has none. */
  sizes: number[];
}

/** A listed file. Without a signature it is a candidate for every search. */
export interface IndexedFile {
  name: string;
  /** Counts its changes, so that a signature which was on its way meanwhile is dropped. */
  version: number;
  /** The version that was last indexed. */
  indexed: number;
  bytes: Uint8Array | undefined;
  start: number;
  size: number;
}

/** `alternatives` has, for each way to match, the hashes that it needs. */
export function isCandidate(
  { version, indexed, bytes, start, size }: IndexedFile,
  alternatives: number[][],
): boolean {
  if (version !== indexed || !bytes) return true;
  for (const hashes of alternatives) if (mayHold(bytes, start, size, hashes)) return true;
  return false;
}

/** Gives files their signatures, in a process of low priority. They are kept in memory only. */
export class ContentIndex {
  #building: Promise<void> | undefined;
  readonly #root: string;
  readonly #closing = new AbortController();

  constructor(root: string) {
    this.#root = root;
  }

  update(files: IndexedFile[]): void {
    if (this.#building) return;
    const missing = files.filter(({ version, indexed }) => version !== indexed);
    if (missing.length < Math.min(minUnindexed, files.length / 2) || missing.length === 0) return;
    for (const file of missing) file.bytes = undefined;
    const used = [...new Set(files.map(({ bytes }) => bytes))].reduce(
      (sum, bytes) => sum + (bytes?.length ?? 0),
      0,
    );
    this.#building = this.#build(missing, maxBytes - used)
      .catch((error: unknown) => {
        if (!this.#closing.signal.aborted) console.error('Cannot index:', error);
      })
      .finally(() => (this.#building = undefined));
  }

  close(): void {
    this.#closing.abort();
  }

  async #build(files: IndexedFile[], room: number): Promise<void> {
    const child = startOwnScript(builtFile('indexer.cjs'), {
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      serialization: 'advanced',
    });
    const ended = new AbortController();
    child.once('exit', () => ended.abort()).on('error', () => ended.abort());
    const signal = AbortSignal.any([ended.signal, this.#closing.signal]);
    try {
      for (let first = 0, left = room; first < files.length; first += filesPerMessage) {
        const batch = files.slice(first, first + filesPerMessage);
        const versions = batch.map(({ version }) => version);
        if (left > 0) child.send(batch.map(({ name }) => path.join(this.#root, name)));
        const [reply] =
          left > 0 ? ((await once(child, 'message', { signal })) as [Signatures]) : [];
        // A copy, or it would keep the whole message.
        const bytes = reply && new Uint8Array(reply.bytes);
        left -= bytes?.length ?? 0;
        let start = 0;
        for (const [index, file] of batch.entries()) {
          const size = reply?.sizes[index] ?? 0;
          Object.assign(file, {
            indexed: versions[index],
            bytes: size > 0 ? bytes : undefined,
            start,
            size,
          });
          start += size;
        }
      }
    } finally {
      child.kill();
    }
  }
}
