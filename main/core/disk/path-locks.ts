import { untilAborted } from '../../platform/async.ts';
import { pathAndParents } from '../../platform/paths.ts';

export interface Claim {
  /** Files, or folders with all that is in them. */
  paths: string[];
  /** Set by a writer. Writers in one tree take turns, because they may make the same folders. */
  writesIn?: string | undefined;
}

/** Keeps writers apart, and readers from seeing half a batch. Claims are granted in order. */
export class PathLocks {
  readonly #holders = new Set<Holder>();

  async hold<Result>(
    claim: Claim,
    work: () => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const holder = new Holder(claim);
    const ahead = [...this.#holders].filter((other) => other.conflictsWith(holder));
    this.#holders.add(holder);
    try {
      for (const other of ahead) await untilAborted(other.released.promise, signal);
      return await work();
    } finally {
      this.#holders.delete(holder);
      holder.released.resolve();
    }
  }
}

class Holder {
  readonly released = Promise.withResolvers<void>();
  readonly #paths: Area;
  readonly #tree: Area | undefined;

  constructor({ paths, writesIn }: Claim) {
    this.#paths = new Area(paths);
    this.#tree = writesIn === undefined ? undefined : new Area([writesIn]);
  }

  conflictsWith(other: Holder): boolean {
    if (!this.#tree && !other.#tree) return false;
    if (this.#tree && other.#tree && this.#tree.overlaps(other.#tree)) return true;
    return this.#paths.overlaps(other.#paths);
  }
}

class Area {
  readonly #paths: string[];
  #sets: { own: Set<string>; withParents: Set<string> } | undefined;

  constructor(paths: string[]) {
    this.#paths = paths;
  }

  overlaps(other: Area): boolean {
    const [mine, theirs] = [this.#index(), other.#index()];
    return (
      !mine.own.isDisjointFrom(theirs.withParents) || !theirs.own.isDisjointFrom(mine.withParents)
    );
  }

  /**
   * Built only when two claims must be compared. Case is ignored, because a needless wait is
   * harmless.
   */
  #index(): { own: Set<string>; withParents: Set<string> } {
    if (this.#sets) return this.#sets;
    const own = this.#paths.map((filePath) => filePath.normalize().toLowerCase());
    const withParents = new Set(own.flatMap((filePath) => [...pathAndParents(filePath)]));
    return (this.#sets = { own: new Set(own), withParents });
  }
}
