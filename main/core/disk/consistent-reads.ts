import { untilAborted, waitAtMost } from '../../platform/async.ts';
import { isInside } from '../../platform/paths.ts';

const maxTries = 3;
const maxWriterWaitMs = 2000;

interface Read {
  folders: string[];
  isDisturbed: boolean;
  /** Set for a last try, which writers wait for. */
  ended: Promise<void> | undefined;
}

/** Keeps a search from seeing half a batch: it runs again, and only its last try holds writers up. */
export class ConsistentReads {
  readonly #writes = new Map<Promise<unknown>, string[]>();
  readonly #reads = new Set<Read>();

  async write<Result>(paths: string[], work: () => Promise<Result>): Promise<Result> {
    const affected = (): Read[] => [...this.#reads].filter((read) => overlaps(read.folders, paths));
    const lastTries = (): Promise<void>[] => affected().flatMap(({ ended }) => ended ?? []);
    const deadline = performance.now() + maxWriterWaitMs;
    while (lastTries().length > 0 && performance.now() < deadline)
      await waitAtMost(Promise.all(lastTries()), deadline - performance.now());
    // One file is replaced in one step.
    if (paths.length > 1) for (const read of affected()) read.isDisturbed = true;
    const ended = Promise.withResolvers<void>();
    this.#writes.set(ended.promise, paths);
    try {
      return await work();
    } finally {
      this.#writes.delete(ended.promise);
      ended.resolve();
    }
  }

  /** `isStale` says whether a result itself shows that files changed meanwhile. */
  async read<Result>(
    folders: string[],
    work: () => Promise<Result>,
    isStale: (result: Result) => boolean,
    signal: AbortSignal,
  ): Promise<{ result: Result; isDisturbed: boolean }> {
    for (let tries = 1; ; tries += 1) {
      const isLast = tries === maxTries;
      const ended = Promise.withResolvers<void>();
      const read = { folders, isDisturbed: false, ended: isLast ? ended.promise : undefined };
      this.#reads.add(read);
      try {
        for (const [written, paths] of this.#writes)
          if (overlaps(folders, paths)) await untilAborted(written, signal);
        read.isDisturbed = false;
        const result = await work();
        const { isDisturbed } = read;
        if (isLast || !(isDisturbed || isStale(result))) return { result, isDisturbed };
      } finally {
        this.#reads.delete(read);
        ended.resolve();
      }
    }
  }
}

function overlaps(folders: string[], paths: string[]): boolean {
  return paths.some((filePath) => folders.some((folder) => isInside(folder, filePath)));
}
