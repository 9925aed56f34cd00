import type { Caller } from '../../access/caller.ts';

const maxRemembered = 50_000;

type Hashes = Map<string, string | undefined>;

/** The version of each file that a connection last read or wrote, so that it overwrites no other. */
export class SeenFiles {
  readonly #byCaller = new WeakMap<Caller, Hashes>();

  forBatch(caller: Caller): SeenInBatch {
    const hashes: Hashes = this.#byCaller.get(caller) ?? new Map();
    this.#byCaller.set(caller, hashes);
    return new SeenInBatch(hashes);
  }
}

/** What a batch adds counts for later calls only once it has succeeded. */
export class SeenInBatch {
  readonly #earlier: Hashes;
  readonly #latest: Hashes = new Map();
  readonly #written: Hashes = new Map();

  constructor(earlier: Hashes) {
    this.#earlier = earlier;
  }

  /** An earlier call's read counts first, since the model wrote this batch before seeing its reads. */
  hashOf(filePath: string): string | undefined {
    if (this.#written.has(filePath)) return this.#written.get(filePath);
    return this.#earlier.get(filePath) ?? this.#latest.get(filePath);
  }

  noteRead(filePath: string, sha256: string): void {
    this.#latest.set(filePath, sha256);
  }

  noteWritten(filePath: string, sha256: string | undefined): void {
    for (const hashes of [this.#written, this.#latest]) hashes.set(filePath, sha256);
  }

  /** An edit shows the model nothing of what others have changed in the file. */
  noteEdited(filePath: string, before: string | undefined, after: string): void {
    if (before === undefined || this.hashOf(filePath) === before) this.noteWritten(filePath, after);
  }

  commit(): void {
    for (const [filePath, sha256] of this.#latest) this.#earlier.set(filePath, sha256);
    for (const oldest of this.#earlier.keys().take(Math.max(0, this.#earlier.size - maxRemembered)))
      this.#earlier.delete(oldest);
  }
}
