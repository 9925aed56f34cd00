import { untilAborted } from '../../platform/async.ts';
import { isInside } from '../../platform/paths.ts';

const maxTries = 3;

/** Keeps a search from seeing half a batch, without making writers wait for it: it runs again. */
export class ConsistentReads {
  readonly #writes = new Map<Promise<unknown>, string[]>();
  readonly #reads = new Set<{ folders: string[]; isDisturbed: boolean }>();

  async write<Result>(paths: string[], work: () => Promise<Result>): Promise<Result> {
    // One file is replaced in one step.
    if (paths.length < 2) return work();
    for (const read of this.#reads) read.isDisturbed ||= overlaps(read.folders, paths);
    const ended = Promise.withResolvers<void>();
    this.#writes.set(ended.promise, paths);
    try {
      return await work();
    } finally {
      this.#writes.delete(ended.promise);
      ended.resolve();
    }
  }

  async read<Result>(
    folders: string[],
    work: () => Promise<Result>,
    signal: AbortSignal,
  ): Promise<{ result: Result; isDisturbed: boolean }> {
    for (let tries = 1; ; tries += 1) {
      for (const [ended, paths] of this.#writes)
        if (overlaps(folders, paths)) await untilAborted(ended, signal);
      const read = { folders, isDisturbed: false };
      this.#reads.add(read);
      const result = await work().finally(() => this.#reads.delete(read));
      if (!read.isDisturbed || tries === maxTries) return { result, isDisturbed: read.isDisturbed };
    }
  }
}

function overlaps(folders: string[], paths: string[]): boolean {
  return paths.some((filePath) => folders.some((folder) => isInside(folder, filePath)));
}
