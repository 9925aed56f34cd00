import { dirname } from 'node:path';
import { TimeSlice } from '../../platform/async.ts';
import { errorCode, Failure } from '../../platform/errors.ts';
import {
  fileEntry,
  isSameContent,
  isSameVersion,
  modeOf,
  permissionsOf,
  type Change,
  type DiskEntry,
  type FileVersion,
} from '../disk/entry.ts';
import type { Draft } from '../files/batches/draft.ts';
import { isExcluded } from '../recording/capture.ts';
import { merge } from '../text/merge.ts';
import type { StoredChange } from '../timeline/change-store.ts';

export type OnConflict = 'stop' | 'skip' | 'force';

export interface Conflict {
  change: StoredChange;
  current: DiskEntry;
  /** Set if the trouble is not with the file's own content. */
  cause?: string;
}

/** Works out what each path has to become for changes to be taken back, and puts that in a draft. */
export class RevertPlan {
  readonly conflicts = new Map<string, Conflict>();
  /** Why, by path. */
  readonly notRestored = new Map<string, string>();
  readonly merged = new Set<string>();
  readonly #draft: Draft;
  readonly #onConflict: OnConflict;
  readonly #wanted = new Map<string, { version: DiskEntry; change: StoredChange }>();
  readonly #timeSlice = new TimeSlice();

  constructor(draft: Draft, onConflict: OnConflict) {
    this.#draft = draft;
    this.#onConflict = onConflict;
  }

  /** Takes back each change, the newest first, and keeps what has been changed beside it since. */
  async undo(changes: StoredChange[], mayMerge: boolean): Promise<void> {
    for (const [filePath, ofPath] of this.#byPath(changes)) {
      let current = await this.#read(filePath);
      const [first] = ofPath;
      // Somebody has taken it all back already.
      if (first && isSameVersion(current, first.before) && !isExcluded(current)) continue;
      for (const change of ofPath.toReversed()) {
        const next = await this.#revert(change, current, mayMerge);
        if (!next) break;
        this.#wanted.set(filePath, { version: (current = next), change });
      }
    }
  }

  /** Gives each path the version that it had before its first change, whatever it has now. */
  async rewind(changes: StoredChange[]): Promise<void> {
    for (const [filePath, ofPath] of this.#byPath(changes)) {
      const [change, last] = [ofPath[0], ofPath.at(-1)];
      const current = await this.#read(filePath);
      if (!change || !last || (isSameVersion(current, change.before) && !isExcluded(change.before)))
        continue;
      // A repository that is there has been worked in since, or was never lost.
      const isRestored = last.after.kind === 'repository' && last.after.copy !== undefined;
      if (current.kind === 'repository' && (change.before.kind !== 'repository' || isRestored))
        continue;
      if (this.#isRestorable({ ...change, after: last.after }, current))
        this.#wanted.set(filePath, { version: change.before, change });
    }
  }

  /** Makes the wanted versions fit together as a tree, and drafts them. */
  async finish(parents: StoredChange[], mayMakeFolders: boolean): Promise<void> {
    const topFirst = [...this.#wanted].toSorted(([a], [b]) => (a < b ? -1 : 1));
    for (const [filePath, { version, change }] of topFirst.toReversed()) {
      const current = await this.#read(filePath);
      if (current.kind !== 'folder' || version.kind === 'folder') continue;
      if (
        this.#draft
          .list(filePath)
          .every((inner) => this.#wanted.get(inner)?.version.kind === 'absent')
      )
        continue;
      this.#wanted.delete(filePath);
      if (version.kind !== 'absent')
        this.#block(change, current, 'a folder with other files is in its place');
      else if (isExcluded(change.after))
        this.notRestored.set(filePath, 'its files were never saved, so it stays');
    }
    for (const [filePath, { version, change }] of topFirst) {
      if (!this.#wanted.has(filePath)) continue;
      const cause =
        version.kind === 'absent'
          ? undefined
          : await this.#ensureFolder(dirname(filePath), parents, mayMakeFolders);
      if (cause) this.#block(change, await this.#read(filePath), cause);
      else this.#draft.set(filePath, version);
    }
  }

  #byPath(changes: StoredChange[]): Map<string, StoredChange[]> {
    const byPath = Map.groupBy(changes, (change) => change.path);
    this.#draft.distinguishCase([...byPath.keys()]);
    return byPath;
  }

  /** Undefined if the path has to stay as it is from here on. */
  async #revert(
    change: StoredChange,
    current: DiskEntry,
    mayMerge: boolean,
  ): Promise<DiskEntry | undefined> {
    const { path: filePath, before, after } = change;
    if (!this.#isRestorable(change, current)) return undefined;
    if (isSameContent(current, after) || isSameContent(current, before))
      return withLaterPermissions(before, change, current);
    if (before.kind === 'file' && after.kind === 'file' && current.kind === 'file') {
      const bytesOf = (file: FileVersion): Buffer => this.#draft.bytesOf(file);
      if (isSameContent(before, after)) return withLaterPermissions(current, change, current);
      const bytes = mayMerge ? merge(bytesOf(after), bytesOf(current), bytesOf(before)) : undefined;
      if (bytes) this.merged.add(filePath);
      if (bytes) return withLaterPermissions(await fileEntry(bytes, current), change, current);
    }
    // Only its mode had changed, and it has been replaced or removed since.
    if (isSameContent(before, after)) return current;
    if (this.#onConflict === 'force') return withLaterPermissions(before, change, current);
    this.conflicts.set(filePath, { change, current });
    return undefined;
  }

  /** Nothing is brought back that was not saved, and nothing is destroyed that cannot be. */
  #isRestorable(
    { path: filePath, before, after, isIgnored }: StoredChange,
    current: DiskEntry,
  ): boolean {
    const lost = current.kind === 'unsaved' ? current : after;
    const isUnsavedNow =
      lost.kind === 'unsaved' && (current.kind === 'unsaved' || current.kind === 'file');
    let reason: string | undefined;
    if (before.kind === 'unsaved') reason = `it was not saved, because ${before.reason}`;
    else if (isExcluded(before) && current.kind !== 'folder')
      reason = 'the files in this folder were not saved';
    else if (isUnsavedNow && before.kind === 'absent')
      reason = `it stays, because ${lost.reason} and was never saved`;
    else if (current.kind === 'unsaved' && this.#onConflict !== 'force')
      reason = `what is there now cannot be saved first, because ${current.reason}; --force overwrites it`;
    else if (before.kind === 'file' && !this.#draft.writer.has(before.sha256)) {
      if (!isIgnored)
        throw new Failure(
          'expired',
          `The old content of ${this.#draft.guard.display(filePath)} is no longer kept.`,
        );
      reason = 'its old content is no longer kept';
    }
    if (reason) this.notRestored.set(filePath, reason);
    return !reason;
  }

  /** Says why nothing can be put in the folder, if so. */
  async #ensureFolder(
    folder: string,
    parents: StoredChange[],
    mayMake: boolean,
  ): Promise<string | undefined> {
    const { kind } = await this.#read(folder);
    if (kind === 'folder') return undefined;
    const name = this.#draft.guard.display(folder);
    if (kind !== 'absent') return `${name} is no longer a folder`;
    const recorded = parents.find(
      (change) => change.path === folder && change.before.kind === 'folder',
    );
    if (!recorded && !mayMake && this.#onConflict !== 'force')
      return `its folder ${name} has been moved or deleted`;
    const cause = await this.#ensureFolder(dirname(folder), parents, mayMake);
    if (!cause) this.#draft.set(folder, recorded?.before ?? { kind: 'folder' });
    return cause;
  }

  #block(change: StoredChange, current: DiskEntry, cause: string): void {
    this.conflicts.set(change.path, { change, current, cause });
  }

  async #read(filePath: string): Promise<DiskEntry> {
    if (this.#timeSlice.isDue) await this.#timeSlice.yieldIfDue();
    return this.#draft.lightEntry(filePath).catch((error: unknown) => {
      if (errorCode(error) !== 'EACCES') throw error;
      return { kind: 'unsaved', reason: 'it cannot be read', stamp: 0 } as const;
    });
  }
}

/** The owner and attributes stay as they are now, and so does the mode unless the change set it. */
function withLaterPermissions(
  version: DiskEntry,
  { before, after }: Change,
  current: DiskEntry,
): DiskEntry {
  if ((version.kind !== 'file' && version.kind !== 'folder') || current.kind !== version.kind)
    return version;
  // With no mode, a batch made it anew, and the umask gave it one.
  if (modeOf(after) === undefined && before.kind === version.kind)
    return { ...version, ...permissionsOf(before) };
  const setMode = modeOf(after) === current.mode && modeOf(before) !== undefined;
  return { ...version, ...permissionsOf(current), mode: setMode ? modeOf(before) : current.mode };
}
