import type { Stats } from 'node:fs';
import { errorCode, isMissing } from '../../platform/errors.ts';
import { childPath, isFolder, linkTarget } from '../../platform/paths.ts';
import { mebibyte } from '../../platform/units.ts';
import { absent, isSameVersion, maxChangeBytes, type DiskEntry } from '../disk/entry.ts';
import { namesIn } from '../disk/letter-case.ts';
import { readEntry, unsaved } from '../disk/read-entry.ts';
import { smallFileBytes } from '../disk/read-file.ts';
import {
  describeHead,
  hasObjects,
  hasObjectsOf,
  isIntact,
  readRepository,
} from '../disk/repository.ts';
import { folderIdentity, stampOf, unopenableStamp } from '../disk/stamp.ts';
import { statOf } from '../disk/stat.ts';
import type { RecordedChange } from '../timeline/change-store.ts';
import type { ContentStore } from '../timeline/content-store.ts';
import type { ContentWriter } from '../timeline/content-writer.ts';
import { newRef } from '../timeline/entry.ts';
import type { Folder } from '../tree/folder.ts';
import { mirrorRepository } from './mirror-repository.ts';
import type { Snapshot, SnapshotFile } from './snapshot.ts';
import type { StalePaths } from './stale-paths.ts';

const maxLogBytes = mebibyte;

/** File times come from a coarser clock than `Date.now`. */
const clockSlackMs = 20;

/** A path's new state, and the change that it amounts to, if it does. */
export interface Update extends SnapshotFile {
  change?: RecordedChange | undefined;
}

interface CaptureDependencies {
  snapshot: Snapshot;
  stale: StalePaths;
  content: ContentStore;
  /** Keeps the content of the updates that wait until the end of the pass. */
  pins: ContentWriter;
}

/** One pass that compares the stale parts of a live tree with the snapshot, and reads what differs. */
export class Capture {
  headMoved: { from: string; to: string } | undefined;
  readonly #deps: CaptureDependencies;
  readonly #since: number;
  readonly #firstSeen = new Map<Folder, boolean>();
  readonly #displacedInodes = new Set<number>();
  readonly #lateUpdates: Update[] = [];
  readonly #olderFiles: Update[] = [];
  readonly #writer: () => ContentWriter;
  #readBuffer: Buffer | undefined;

  /** `writer` gives the writer that is open at the moment. */
  constructor(deps: CaptureDependencies, writer: () => ContentWriter) {
    this.#deps = deps;
    this.#writer = writer;
    this.#since = deps.snapshot.seenAt - clockSlackMs;
  }

  /** Gives undefined for a path that is as it was, so that the caller can yield between any two. */
  async *updates(): AsyncGenerator<Update | undefined, void> {
    const { stale } = this.#deps;
    const folders = [...stale.byFolder].toSorted(([a], [b]) => (a.path < b.path ? -1 : 1));
    stale.byFolder.clear();
    for (const [folder, names] of folders) {
      if (folder.isRemoved || !folder.isListed) continue;
      for (const [name, isWritten] of this.#namesToCompare(folder, names)) {
        const filePath = childPath(folder.path, name);
        const stored = isWritten === 'unknown' ? undefined : this.#deps.snapshot.get(filePath);
        const isSame = !isWritten && stored && Math.abs(stored.stamp) === stampIn(folder, name);
        const now = isSame ? undefined : await this.#observe(folder, name, stored);
        if (now && stored?.version.kind === 'folder' && now.version.kind !== 'folder')
          for (const inner of this.#deps.snapshot.below(filePath))
            yield this.#compare(inner, gone(inner.path), () => folder.ignores(name, true));
        yield now && this.#order(folder, name, stored, now);
      }
      yield undefined;
    }
    for (const update of this.#olderFiles) yield this.#checkOrigin(update);
    yield* this.#lateUpdates.toReversed();
  }

  *#namesToCompare(
    folder: Folder,
    names: Map<string, boolean> | 'all',
  ): Generator<[name: string, isWritten: boolean | 'unknown']> {
    if (names !== 'all') return yield* names;
    const stored = this.#deps.snapshot.stampsIn(folder.path);
    for (const name of new Set([...folder.entries.keys(), ...stored.keys()])) {
      if (stored.get(name) === stampIn(folder, name)) continue;
      // Later on, a batch may have stored it since, and then it is no change.
      yield [name, stored.has(name) || this.#deps.snapshot.completeAfter !== null || 'unknown'];
    }
  }

  /** Undefined if the tree is behind the disk, in which case it will say so. */
  async #observe(
    folder: Folder,
    name: string,
    stored?: SnapshotFile,
  ): Promise<SnapshotFile | undefined> {
    const filePath = childPath(folder.path, name);
    const entry = folder.entries.get(name);
    let stats: Stats | undefined;
    try {
      stats = statOf(filePath);
      if (!stats || stats.isSocket())
        return entry === unopenableStamp ? unopenable(filePath) : gone(filePath);
      if (entry === undefined) return namesIn(folder.path).has(name) ? undefined : gone(filePath);
      if (stats.isDirectory() !== (typeof entry === 'object')) return undefined;
      if (typeof entry === 'object') return await this.#observeFolder(entry, stats, stored);

      const isLog = stats.size > maxLogBytes && /\.log(\.\d+)?$/.test(name) && folder.ignores(name);
      const version = isLog
        ? unsaved(stats, 'it is a long log')
        : await readEntry(
            filePath,
            stats,
            maxChangeBytes,
            (this.#readBuffer ??= Buffer.allocUnsafeSlow(smallFileBytes)),
          );
      if (version.kind === 'file' && version.bytes)
        await this.#writer().add(version.sha256, version.bytes);
      const light = version.kind === 'file' ? { ...version, bytes: undefined } : version;
      const isOlder = stats.nlink === 1 && stats.birthtimeMs > 0 && stats.birthtimeMs < this.#since;
      return {
        path: filePath,
        stamp: stampOf(stats),
        inode: stats.ino,
        version: light,
        ...(isOlder && { isOlder }),
      };
    } catch (error) {
      if (errorCode(error) === 'disk_full' || errorCode(error)?.startsWith('SQLITE')) throw error;
      if (
        !stats ||
        isMissing(error) ||
        ['ELOOP', 'changed_meanwhile'].includes(errorCode(error) ?? '')
      )
        return undefined;
      return {
        path: filePath,
        stamp: stampOf(stats),
        inode: stats.ino,
        version: unsaved(stats, 'it cannot be read'),
      };
    }
  }

  async #observeFolder(folder: Folder, stats: Stats, stored?: SnapshotFile): Promise<SnapshotFile> {
    if (folder.coverage === 'git') return this.#observeRepository(folder, stored);
    this.#deps.stale.markKnown(folder);
    // One that cannot be listed any more keeps what is known of it.
    const wasCovered = stored?.version.kind === 'folder' && !stored.version.isExcluded;
    const isLeftOut = folder.coverage !== 'full' || (!folder.isListed && !wasCovered);
    const version = {
      kind: 'folder',
      mode: stats.mode & 0o7777,
      uid: stats.uid,
      gid: stats.gid,
      isExcluded: isLeftOut || undefined,
    } as const;
    return { path: folder.path, stamp: 0, inode: stats.ino, version };
  }

  /** In the snapshot, a repository has its live copy, and in place of its refs what identifies it. */
  async #observeRepository(folder: Folder, stored?: SnapshotFile): Promise<SnapshotFile> {
    const { stale, content } = this.#deps;
    const changed = stale.inRepositories.get(folder);
    stale.inRepositories.delete(folder);
    if (!isIntact(folder.path)) return gone(folder.path);

    const refs = folderIdentity(folder.path) ?? '';
    const old = stored?.version.kind === 'repository' ? stored.version : undefined;
    // An overlay file system gives a folder a new identity at its first change, with nothing lost.
    const isSuspect = old?.refs !== refs || !hasObjects(folder.path);
    const isLost =
      !old?.copy || (isSuspect && !hasObjectsOf(folder.path, content.repositoryFolder(old.copy)));
    const known = isLost ? undefined : old.copy;
    const copy = known ?? newRef();
    const copyFolder = content.repositoryFolder(copy);
    this.#writer().pin(copy);
    const from = copy === known ? describeHead(copyFolder) : undefined;
    const folders = changed && copy === known ? changed : folder.walk();
    await mirrorRepository(
      folder.path,
      copyFolder,
      Array.from(folders, (each) => each.path),
      !changed,
    );
    const to = describeHead(copyFolder);
    if (from !== undefined && from !== to) this.headMoved ??= { from, to };
    return { path: folder.path, stamp: 0, inode: 0, version: { kind: 'repository', refs, copy } };
  }

  /** The update, unless it has to wait until the end of the pass. */
  #order(
    folder: Folder,
    name: string,
    stored: SnapshotFile | undefined,
    now: SnapshotFile,
  ): Update | undefined {
    if (!stored && 'isOlder' in now && now.version.kind === 'file' && !this.#isFirstSeen(folder))
      this.#deps.pins.pin(now.version.sha256);
    if (!stored && this.#isFirstSeen(folder))
      return now.version.kind === 'absent' ? undefined : now;
    const update = this.#compare(stored, now, () =>
      folder.ignores(name, (stored ?? now).version.kind === 'folder'),
    );
    // Its files count as first seen for as long as the snapshot has it as excluded, even after a kill.
    if (isExcluded(stored?.version) && now.version.kind === 'folder' && !now.version.isExcluded)
      this.#lateUpdates.push(update);
    else if (!stored && 'isOlder' in now && update.change) this.#olderFiles.push(update);
    else return stored || now.version.kind !== 'absent' ? update : undefined;
    return undefined;
  }

  #compare(stored: SnapshotFile | undefined, now: SnapshotFile, isIgnored: () => boolean): Update {
    let [before, after] = [stored?.version ?? absent, now.version];
    if (stored && stored.inode !== now.inode) this.#displacedInodes.add(stored.inode);
    if (before.kind === 'repository') {
      if (after.kind === 'repository' && after.copy === before.copy) return now;
      const { content } = this.#deps;
      before = { ...before, ...readRepository(content.repositoryFolder(before.copy ?? '')) };
      if (isFolder(now.path) && linkTarget(now.path) === undefined)
        after = readRepository(now.path);
    } else if (after.kind === 'repository') {
      // A repository that was made is never taken away again.
      return now;
    }
    if (before.kind !== 'repository' && isSameVersion(before, after)) return now;
    return { ...now, change: { path: now.path, before, after, isIgnored: isIgnored() } };
  }

  /** A new path with an old file, which no recorded path has lost, was not seen being created. */
  #checkOrigin(update: Update): Update {
    if (!update.change || this.#displacedInodes.has(update.inode)) return update;
    const before = {
      kind: 'unsaved',
      reason: 'it was moved here from a folder that is not recorded',
      stamp: 0,
    } as const;
    return { ...update, change: { ...update.change, before } };
  }

  /** Whether files in the folder that the snapshot lacks may have been there all along. */
  #isFirstSeen(folder: Folder): boolean {
    const { snapshot } = this.#deps;
    if (snapshot.completeAfter === null || !folder.parent) return snapshot.completeAfter === null;
    let isFirstSeen = this.#firstSeen.get(folder);
    isFirstSeen ??=
      isExcluded(snapshot.get(folder.path)?.version) || this.#isFirstSeen(folder.parent);
    this.#firstSeen.set(folder, isFirstSeen);
    return isFirstSeen;
  }
}

export function isExcluded(version: DiskEntry | undefined): boolean {
  return version?.kind === 'folder' && version.isExcluded === true;
}

/** NaN for a folder, or a name that is gone, since those always have to be compared. */
function stampIn(folder: Folder, name: string): number {
  const entry = folder.entries.get(name);
  return typeof entry === 'number' ? Math.abs(entry) : NaN;
}

function gone(filePath: string): SnapshotFile {
  return { path: filePath, stamp: 0, inode: 0, version: absent };
}

function unopenable(filePath: string): SnapshotFile {
  const version = {
    kind: 'unsaved',
    reason: 'its name is not UTF-8',
    stamp: unopenableStamp,
  } as const;
  return { path: filePath, stamp: unopenableStamp, inode: 0, version };
}
