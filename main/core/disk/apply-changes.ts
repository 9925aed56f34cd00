import { hash } from 'node:crypto';
import { closeSync, mkdirSync, renameSync, rmdirSync, unlinkSync, type Stats } from 'node:fs';
import path from 'node:path';
import { TimeSlice } from '../../platform/async.ts';
import { isMissing, toFailure, type Failure } from '../../platform/errors.ts';
import { isInside } from '../../platform/paths.ts';
import {
  absent,
  isSameVersion,
  readEntry,
  statOf,
  type Change,
  type EntryVersion,
} from './entry.ts';
import { FolderHandles, syncAll } from './folder-handles.ts';
import { concurrentChange } from './open-no-follow.ts';
import { retryWhileBusy } from './retry-busy.ts';
import { writeNewFile } from './write-new.ts';

const maxOpenTempFiles = 64;

export interface ApplyFailure {
  failure: Failure;
  failedPath: string | undefined;
  /** The paths that were changed before it went wrong. */
  touched: Set<string>;
}

/**
 * Takes each path from `before` to `after`, durably, by temp file and rename. It is atomic for
 * each file; the journal makes it so for all of them. `tag` goes into the names of the temp
 * files, so that recovery can find them.
 */
export async function applyChanges(
  changes: Change[],
  tag: string,
): Promise<ApplyFailure | undefined> {
  const writer = new ChangeWriter(changes, tag);
  try {
    await writer.run();
    return undefined;
  } catch (error) {
    const { failedPath, touched } = writer;
    removeTempFiles(changes, tag, writer.folders);
    return { failure: toFailure(error, failedPath), failedPath, touched };
  } finally {
    writer.folders.close();
  }
}

export function removeTempFiles(
  changes: { path: string }[],
  tag: string,
  folders: FolderHandles,
): void {
  for (const change of changes) {
    try {
      unlinkSync(folders.at(tempPath(change.path, tag)));
    } catch (error) {
      if (!isMissing(error)) console.error(`Cannot clear the temp file of ${change.path}:`, error);
    }
  }
}

function tempPath(filePath: string, tag: string): string {
  const name = hash('sha1', path.basename(filePath)).slice(0, 16);
  return path.join(path.dirname(filePath), `.deckhand-${tag}-${name}.tmp`);
}

class ChangeWriter {
  readonly folders = new FolderHandles();
  readonly touched = new Set<string>();
  failedPath: string | undefined;
  readonly #changes: Change[];
  readonly #tag: string;
  readonly #timeSlice = new TimeSlice();

  constructor(changes: Change[], tag: string) {
    this.#changes = changes.toSorted((left, right) => left.path.length - right.path.length);
    this.#tag = tag;
  }

  /**
   * Writes that can run out of space come first, and removals last, unless they make room for
   * something else.
   */
  async run(): Promise<void> {
    const changes = this.#changes;
    const removals = changes
      .filter(({ before, after }) => before.kind !== 'absent' && before.kind !== after.kind)
      .toReversed();
    const kindChanges = removals.filter(({ after }) => after.kind !== 'absent');
    const isInTheWay = (change: Change): boolean =>
      kindChanges.some((other) => isInside(other.path, change.path));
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
      this.failedPath = change.path;
      await work(change);
      await this.#timeSlice.yieldIfDue();
    }
    this.failedPath = undefined;
  }

  #makeFolder({ path: filePath, after }: Change): void {
    if (after.kind !== 'folder') return;
    mkdirSync(this.folders.at(filePath));
    this.touched.add(filePath);
    if (after.mode !== undefined) this.folders.setMode(filePath, after.mode);
  }

  async #stage(files: Change[]): Promise<void> {
    const descriptors: number[] = [];
    try {
      await this.#each(files, async ({ path: filePath, after }) => {
        if (after.kind !== 'file') return;
        descriptors.push(await writeNewFile(this.#tempOf(filePath), [after.bytes], after));
      });
      await syncAll(descriptors);
    } finally {
      for (const descriptor of descriptors) closeSync(descriptor);
    }
  }

  #replace({ path: filePath, before }: Change): Promise<void> {
    return this.#ifUnchanged(filePath, before.kind === 'file' ? before : absent, () =>
      renameSync(this.#tempOf(filePath), this.folders.at(filePath)),
    );
  }

  #remove({ path: filePath, before }: Change): Promise<void> {
    return this.#ifUnchanged(filePath, before, () => {
      if (before.kind === 'file') return unlinkSync(this.folders.at(filePath));
      rmdirSync(this.folders.at(filePath));
      this.folders.forget(filePath);
    });
  }

  /** Other programs cannot be locked out, so the file is compared again at the last moment. */
  #ifUnchanged(filePath: string, expected: EntryVersion, action: () => void): Promise<void> {
    const attempt = async (): Promise<void> => {
      const stats = statOf(this.folders.at(filePath));
      const isExpected = isSameVersion(stats ? await readEntry(filePath, stats) : absent, expected);
      // Reading a large file takes long enough for an editor to save it meanwhile.
      if (!isExpected || stamp(stats) !== stamp(statOf(this.folders.at(filePath))))
        throw concurrentChange(filePath);
      action();
      this.touched.add(filePath);
    };
    return retryWhileBusy(filePath, attempt);
  }

  #tempOf(filePath: string): string {
    return this.folders.at(tempPath(filePath, this.#tag));
  }
}

function stamp(stats: Stats | undefined): string | undefined {
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}
