export interface Hit {
  /** The index of the searched root. */
  rootIndex: number;
  /** From that root, with forward slashes. */
  file: string;
  line: number;
}

export function compareHits(left: Hit, right: Hit): number {
  if (left.rootIndex !== right.rootIndex) return left.rootIndex - right.rootIndex;
  if (left.file !== right.file) return left.file < right.file ? -1 : 1;
  return left.line - right.line;
}

/** Keeps the first `limit` hits by path and line, whatever order they arrive in, in bounded memory. */
export class FirstHits<Item extends Hit> {
  readonly #limit: number;
  #items: Item[] = [];
  /** Once known, the first hit that is over the limit. */
  #cutoff: Item | undefined;

  constructor(limit: number) {
    this.#limit = limit;
  }

  couldTake(hit: Hit): boolean {
    return this.#cutoff === undefined || compareHits(hit, this.#cutoff) < 0;
  }

  add(item: Item): void {
    if (this.couldTake(item) && this.#items.push(item) > 2 * this.#limit) this.#trim();
  }

  finish(): { hits: Item[]; isTruncated: boolean } {
    this.#trim();
    return { hits: this.#items, isTruncated: this.#cutoff !== undefined };
  }

  #trim(): void {
    this.#items.sort(compareHits);
    this.#cutoff = this.#items.splice(this.#limit)[0] ?? this.#cutoff;
  }
}
