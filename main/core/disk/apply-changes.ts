import { hash } from 'node:crypto';
import {
  closeSync,
  linkSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { TimeSlice } from '../../platform/async.ts';
import { errorCode, isMissing, toFailure, type Failure } from '../../platform/errors.ts';
import { remoteMountOf } from '../../platform/mounts.ts';
import { childPath, pathAndParents } from '../../platform/paths.ts';
import { absent, isSameContent, modeOf, type Change, type DiskEntry } from './entry.ts';
import { FolderHandles, syncAll } from './folder-handles.ts';
import { caseVariants } from './letter-case.ts';
import { concurrentChange } from './open-no-follow.ts';
import { readEntry } from './read-entry.ts';
import { replaceFile } from './replace-file.ts';
import { copyRepository } from './repository.ts';
import { retryWhileBusy } from './retry-busy.ts';
import { stampOf } from './stamp.ts';
import { statOf } from './stat.ts';
import { writeNewFile } from './write-new.ts';

const maxOpenTempFiles = 64;

/** From this many changes on, Linux syncs the whole file system instead of each file. */
const bulkChanges = 1000;

/** Where content that is not in memory comes from. */
export interface ContentSource {
  read(sha256: string): Buffer;
  repositoryFolder(copy: string): string;
}

export interface ApplyOptions {
  /** Goes into the names of the temp files, so that recovery can find them. */
  tag: string;
  content?: ContentSource;
  /** A folder that another program has put files in stays, instead of being an error. */
  keepsFullFolders?: boolean;
}

export interface ApplyFailure {
  failure: Failure;
  failedPath: string | undefined;
  /** The paths that were changed before it went wrong. */
  touched: Set<string>;
}

/**
 * Takes each path from `before` to `after`, durably, by temp name and rename. It is atomic for
 * each file and each new folder; the journal makes it so for all of them.
 */
export async function applyChanges(
  changes: Change[],
  options: ApplyOptions,
): Promise<ApplyFailure | undefined> {
  const writer = new ChangeWriter(changes, options);
  try {
    await writer.run();
    return undefined;
  } catch (error) {
    const { failedPath, touched } = writer;
    await removeTempFiles(changes, options.tag, writer.folders);
    return { failure: toFailure(error, failedPath), failedPath, touched };
  } finally {
    writer.folders.close();
    await Promise.all(writer.freeing);
  }
}

export async function removeTempFiles(
  changes: Change[],
  tag: string,
  folders: FolderHandles,
): Promise<void> {
  const timeSlice = new TimeSlice();
  for (const { path: filePath, before, after } of changes) {
    try {
      const temp = folders.at(tempPath(filePath, tag));
      if (before.kind === 'repository' || after.kind === 'repository' || after.kind === 'folder')
        for (const name of [temp, oldPath(temp)]) await rm(name, { recursive: true, force: true });
      else if (statOf(temp)) unlinkSync(temp);
    } catch (error) {
      const isGone = isMissing(error) || errorCode(error) === 'ELOOP';
      if (!isGone) console.error(`Cannot clear the temp file of ${filePath}:`, error);
    }
    await timeSlice.yieldIfDue();
  }
}

export function isTempName(name: string): boolean {
  return name.startsWith('.deckhand-') && /^\.deckhand-\w+-[\da-f]{16}(\.old)?\.tmp$/.test(name);
}

function tempPath(filePath: string, tag: string): string {
  const name = hash('sha1', path.basename(filePath)).slice(0, 16);
  return childPath(path.dirname(filePath), `.deckhand-${tag}-${name}.tmp`);
}

/** Where a repository is moved while it is being removed. */
function oldPath(temp: string): string {
  return temp.replace(/tmp$/, 'old.tmp');
}

class ChangeWriter {
  readonly folders = new FolderHandles();
  readonly touched = new Set<string>();
  /** The space of replaced files, which a rollback may need. */
  readonly freeing: Promise<void>[] = [];
  failedPath: string | undefined;
  readonly #changes: Change[];
  readonly #paths: Set<string>;
  readonly #options: ApplyOptions;
  readonly #isBulk: boolean;
  /** Where each folder that is being made is until it is whole. */
  readonly #newFolders = new Map<string, string>();
  readonly #timeSlice = new TimeSlice();

  constructor(changes: Change[], options: ApplyOptions) {
    this.#changes = changes.toSorted((left, right) => (left.path < right.path ? -1 : 1));
    this.#paths = new Set(changes.map((change) => change.path));
    this.#options = options;
    this.#isBulk = process.platform === 'linux' && changes.length >= bulkChanges;
  }

  /** Writes that can run out of space come first, and removals last, unless they make room. */
  async run(): Promise<void> {
    const changes = this.#changes;
    const removals = changes.filter(isRemoval).toReversed();
    const replaced = new Set([
      ...removals.filter(({ after }) => after.kind !== 'absent').map((it) => it.path),
      ...caseVariants(this.#paths),
    ]);
    const isInTheWay = (change: Change): boolean =>
      replaced.size > 0 && pathAndParents(change.path).some((each) => replaced.has(each));
    const folders = changes.filter(({ after }) => after.kind === 'folder');
    const made = folders.filter(({ before }) => before.kind !== 'folder');
    const written = changes.filter(
      ({ after }) => after.kind !== 'folder' && after.kind !== 'absent',
    );

    await this.#each(folders, (change) => this.#openUp(change));
    await this.#each(removals.filter(isInTheWay), (change) => this.#remove(change));
    await this.#each(made, (change) => this.#makeFolder(change));
    for (let start = 0; start < written.length; start += maxOpenTempFiles)
      await this.#stage(written.slice(start, start + maxOpenTempFiles));
    // A file that replaces another must be on the disk first, or a power cut could lose both.
    if (this.#isBulk && written.some(({ before }) => before.kind !== 'absent'))
      await this.folders.syncFileSystems();
    await this.#each([...made, ...written], (change) => this.#replace(change));
    await this.#each(
      removals.filter((it) => !isInTheWay(it)),
      (change) => this.#remove(change),
    );
    await this.#each(folders.toReversed(), (change) => this.#setFolderMode(change));
    await (this.#isBulk ? this.folders.syncFileSystems() : this.folders.sync());
  }

  async #each(changes: Change[], work: (change: Change) => Promise<void> | void): Promise<void> {
    for (const change of changes) {
      this.failedPath = change.path;
      const pending = work(change);
      if (pending) await pending;
      if (this.#timeSlice.isDue) await this.#timeSlice.yieldIfDue();
    }
    this.failedPath = undefined;
  }

  /** A read-only folder that is to become writable must be so before its files are written. */
  #openUp({ path: folder, before, after }: Change): void {
    if (before.kind !== 'folder') return;
    this.touched.add(folder);
    this.folders.setPermissions(folder, { mode: (before.mode ?? 0) | (modeOf(after) ?? 0) });
  }

  #makeFolder({ path: folder, after }: Change): void {
    mkdirSync(this.#tempOf(folder), modeOf(after) === undefined ? 0o777 : 0o700);
    this.#newFolders.set(folder, this.#tempPath(folder));
  }

  #setFolderMode({ path: folder, after }: Change): void {
    if (after.kind === 'folder') this.folders.setPermissions(folder, after);
  }

  async #stage(changes: Change[]): Promise<void> {
    const descriptors: number[] = [];
    try {
      await this.#each(changes, async ({ path: filePath, after }) => {
        if (after.kind === 'symlink') symlinkSync(after.target, this.#tempOf(filePath));
        else if (after.kind === 'repository')
          await copyRepository(
            this.#content.repositoryFolder(after.copy ?? ''),
            this.#tempOf(filePath),
          );
        else if (after.kind === 'file' && !this.#link(after.movedFrom, filePath)) {
          const bytes = after.bytes ?? this.#content.read(after.sha256);
          descriptors.push(await writeNewFile(this.#tempOf(filePath), bytes, after));
        }
      });
      if (!this.#isBulk) await syncAll(descriptors);
    } finally {
      for (const descriptor of descriptors) closeSync(descriptor);
    }
  }

  /** A moved file stays the same file, with its times and links, where the disk allows that. */
  #link(source: string | undefined, filePath: string): boolean {
    if (!source || this.touched.has(source) || !this.#paths.has(source)) return false;
    try {
      linkSync(this.folders.at(source), this.#tempOf(filePath));
      return true;
    } catch {
      return false;
    }
  }

  #replace(change: Change): Promise<void> | void {
    const { path: filePath, before, after } = change;
    // It has come with the folder around it.
    if (this.#newFolders.has(path.dirname(filePath))) return void this.touched.add(filePath);
    return this.#ifUnchanged(filePath, isRemoval(change) ? absent : before, () => {
      const [from, to] = [this.#tempOf(filePath), this.folders.at(filePath)];
      // A network file system would keep an open file under another name.
      const isLocal = process.platform === 'linux' && !remoteMountOf(filePath);
      if (isLocal && before.kind === 'file' && after.kind === 'file' && !this.#isBulk)
        this.freeing.push(replaceFile(from, to));
      else renameSync(from, to);
      if (after.kind === 'folder') this.folders.moved(this.#tempPath(filePath), filePath);
    });
  }

  async #remove({ path: filePath, before, after }: Change): Promise<void> {
    const old = (): string => oldPath(this.#tempOf(filePath));
    await this.#ifUnchanged(filePath, before, () => {
      if (before.kind === 'repository') return renameSync(this.folders.at(filePath), old());
      if (before.kind !== 'folder') return unlinkSync(this.folders.at(filePath));
      const mayStay = this.#options.keepsFullFolders && after.kind === 'absent';
      if (mayStay && readdirSync(this.folders.at(filePath)).length > 0) return;
      rmdirSync(this.folders.at(filePath));
      this.folders.forget(filePath);
    });
    if (before.kind === 'repository') await rm(old(), { recursive: true });
  }

  /** Other programs cannot be locked out, so the file is compared again at the last moment. */
  #ifUnchanged(filePath: string, expected: DiskEntry, action: () => void): Promise<void> {
    return retryWhileBusy(filePath, async () => {
      const stats = expected.kind === 'file' && expected.stamp ? statOf(filePath) : undefined;
      if (!stats || expected.kind !== 'file' || stampOf(stats) !== expected.stamp)
        await this.#assertContent(filePath, expected);
      action();
      this.touched.add(filePath);
    });
  }

  async #assertContent(filePath: string, expected: DiskEntry): Promise<void> {
    const stats = statOf(this.folders.at(filePath));
    if (!isSameContent(stats ? await readEntry(filePath, stats) : absent, expected))
      throw concurrentChange(filePath);
    // Reading a large file takes long enough for an editor to save it meanwhile.
    const now = stats?.isFile() ? statOf(this.folders.at(filePath)) : stats;
    if (now?.ino !== stats?.ino || now?.ctimeMs !== stats?.ctimeMs || now?.size !== stats?.size)
      throw concurrentChange(filePath);
  }

  #tempOf(filePath: string): string {
    return this.folders.at(this.#tempPath(filePath));
  }

  #tempPath(filePath: string): string {
    const newFolder = this.#newFolders.get(path.dirname(filePath));
    return newFolder
      ? childPath(newFolder, path.basename(filePath))
      : tempPath(filePath, this.#options.tag);
  }

  get #content(): ContentSource {
    if (this.#options.content) return this.#options.content;
    throw new Error('The content is neither in memory nor in a store.');
  }
}

/** A rename replaces a file or a symlink. Anything else has to be removed. */
function isRemoval({ before, after }: Change): boolean {
  const isFileLike = ({ kind }: DiskEntry): boolean => kind === 'file' || kind === 'symlink';
  if (before.kind === 'absent' || (isFileLike(before) && isFileLike(after))) return false;
  return before.kind !== 'folder' || after.kind !== 'folder';
}
