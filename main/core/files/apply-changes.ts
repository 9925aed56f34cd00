import { hash } from 'node:crypto';
import { closeSync, mkdirSync, renameSync, rmdirSync, type Stats, unlinkSync } from 'node:fs';
import path from 'node:path';
import { isInside } from '../access/paths.ts';
import { type Failure, isMissing, toFailure } from '../failure.ts';
import { Pacer } from '../pacer.ts';
import { absent, type Change, isSameVersion, readEntry, statOf, type Version } from './entry.ts';
import { movedMeanwhile } from './held-open.ts';
import { PinnedFolders, syncAll } from './pinned-folders.ts';
import { type FindHolders, retryWhileBusy } from './retry-busy.ts';
import { writeNewFile } from './write-new.ts';

const maxOpenTempFiles = 64;

export interface ApplyOptions {
  /** Goes into the names of the temp files, so that recovery can find them. */
  tag: string;
  findHolders: FindHolders;
}

export interface ApplyFailure {
  failure: Failure;
  culprit: string | undefined;
  /** The paths that were changed before it went wrong. */
  touched: Set<string>;
}

/**
 * Takes each path from `before` to `after`, durably, by temp file and rename. It is atomic for
 * each file; the journal makes it so for all of them. Returns what went wrong, if anything did.
 */
export async function applyChanges(
  changes: Change[],
  options: ApplyOptions,
): Promise<ApplyFailure | undefined> {
  const application = new Application(changes, options);
  try {
    await application.run();
    return undefined;
  } catch (error) {
    const { culprit, touched } = application;
    removeTempFiles(changes, options.tag, application.folders);
    return { failure: toFailure(error, culprit), culprit, touched };
  } finally {
    application.folders.close();
  }
}

export function removeTempFiles(
  changes: { path: string }[],
  tag: string,
  folders: PinnedFolders,
): void {
  for (const change of changes) {
    try {
      unlinkSync(folders.at(tempPath(change.path, tag)));
    } catch (error) {
      if (!isMissing(error)) console.error(`Cannot clear the temp file of ${change.path}:`, error);
    }
  }
}

function tempPath(place: string, tag: string): string {
  const name = hash('sha1', path.basename(place)).slice(0, 16);
  return path.join(path.dirname(place), `.deckhand-${tag}-${name}.tmp`);
}

class Application {
  readonly folders = new PinnedFolders();
  readonly touched = new Set<string>();
  culprit: string | undefined;
  readonly #changes: Change[];
  readonly #options: ApplyOptions;
  readonly #pacer = new Pacer();

  constructor(changes: Change[], options: ApplyOptions) {
    this.#changes = changes.toSorted((left, right) => left.path.length - right.path.length);
    this.#options = options;
  }

  /** What can run out of space comes first, and what destroys comes last unless it is in the way. */
  async run(): Promise<void> {
    const changes = this.#changes;
    const removals = changes
      .filter(({ before, after }) => before.kind !== 'absent' && before.kind !== after.kind)
      .toReversed();
    const retyped = removals.filter(({ after }) => after.kind !== 'absent');
    const isInTheWay = (change: Change): boolean =>
      retyped.some((other) => isInside(other.path, change.path));
    const files = changes.filter(({ after }) => after.kind === 'file');

    await this.#each(removals.filter(isInTheWay), (change) => this.#remove(change));
    await this.#each(changes, (change) => this.#makeFolder(change));
    for (let start = 0; start < files.length; start += maxOpenTempFiles) {
      await this.#stage(files.slice(start, start + maxOpenTempFiles));
    }
    await this.#each(files, (change) => this.#replace(change));
    await this.#each(
      removals.filter((change) => !isInTheWay(change)),
      (change) => this.#remove(change),
    );
    await this.folders.sync();
  }

  async #each(changes: Change[], work: (change: Change) => Promise<void> | void): Promise<void> {
    for (const change of changes) {
      this.culprit = change.path;
      await work(change);
      await this.#pacer.breathe();
    }
    this.culprit = undefined;
  }

  #makeFolder({ path: place, after }: Change): void {
    if (after.kind !== 'folder') return;
    mkdirSync(this.folders.at(place));
    this.touched.add(place);
    if (after.mode !== undefined) this.folders.setMode(place, after.mode);
  }

  async #stage(files: Change[]): Promise<void> {
    const descriptors: number[] = [];
    try {
      await this.#each(files, async ({ path: place, after }) => {
        if (after.kind !== 'file') return;
        descriptors.push(await writeNewFile(this.#tempOf(place), [after.bytes], after));
      });
      await syncAll(descriptors);
    } finally {
      for (const descriptor of descriptors) closeSync(descriptor);
    }
  }

  #replace({ path: place, before }: Change): Promise<void> {
    return this.#ifStill(place, before.kind === 'file' ? before : absent, () =>
      renameSync(this.#tempOf(place), this.folders.at(place)),
    );
  }

  #remove({ path: place, before }: Change): Promise<void> {
    return this.#ifStill(place, before, () => {
      if (before.kind === 'file') return unlinkSync(this.folders.at(place));
      rmdirSync(this.folders.at(place));
      this.folders.forget(place);
    });
  }

  /** Other programs cannot be held back, so the disk is checked again at the last moment. */
  #ifStill(place: string, expected: Version, action: () => void): Promise<void> {
    const attempt = async (): Promise<void> => {
      const stats = statOf(this.folders.at(place));
      const isExpected = isSameVersion(stats ? await readEntry(place, stats) : absent, expected);
      // Reading a large file takes long enough for an editor to save it meanwhile.
      if (!isExpected || stamp(stats) !== stamp(statOf(this.folders.at(place))))
        throw movedMeanwhile(place);
      action();
      this.touched.add(place);
    };
    return retryWhileBusy(place, attempt, this.#options.findHolders);
  }

  #tempOf(place: string): string {
    return this.folders.at(tempPath(place, this.#options.tag));
  }
}

function stamp(stats: Stats | undefined): string | undefined {
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}
