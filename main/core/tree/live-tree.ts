import { lstatSync, readdirSync, type Dirent, type Stats } from 'node:fs';
import path from 'node:path';
import { counted } from '../../contract/wording.ts';
import { Mutex, TimeSlice } from '../../platform/async.ts';
import { Failure, isMissing, toFailure } from '../../platform/errors.ts';
import { childPath, isInside, pathAndParents } from '../../platform/paths.ts';
import { isTempName } from '../disk/apply-changes.ts';
import { maxChangeBytes } from '../disk/entry.ts';
import { namesIn } from '../disk/letter-case.ts';
import { folderIdentity, stampOf, unopenableStamp } from '../disk/stamp.ts';
import { statOf } from '../disk/stat.ts';
import { Folder, type Coverage, type TreeEntry } from './folder.ts';
import { IgnoreRules } from './ignore-rules.ts';
import { eventBits } from './inotify.ts';
import { Watcher } from './watcher.ts';

const maxFiles = 500_000;
const maxFolders = 200_000;

/** Installed packages are most of a tree, and can be installed again. */
const packageFolders = new Set(['node_modules']);
/** The same where git ignores them. Their `*.pem` files are certificates, not secrets. */
const ignoredPackageFolders = new Set(['site-packages', '__pycache__']);

export interface TreeOptions {
  /** Left out altogether. */
  skipped: string;
  /** Whether a file is of interest even in an ignored folder. */
  notices(filePath: string): boolean;
  /** Whether a folder is covered in full though it is ignored, as when it was before. */
  keeps(folder: string): boolean;
}

/**
 * Hears that an entry may have changed. `isWritten` is set when even an equal stamp proves nothing.
 * Outside the covered folders `name` may be one that the tree does not hold.
 */
export type TreeListener = (folder: Folder, name: string, isWritten: boolean) => void;

/** What is in a root now. Scanning is what makes it right; watches only say where not to scan. */
export class LiveTree {
  readonly root: Folder;
  readonly listeners = new Set<TreeListener>();
  /** The files' number and size when they were first listed. */
  readonly counted = { files: 0, bytes: 0 };
  /** Sockets, and folders that could not be read in full. Some may be gone by now. */
  readonly sockets = new Set<string>();
  readonly unreadable = new Set<string>();
  readonly #options: TreeOptions;
  readonly #watcher: Watcher;
  readonly #mutex = new Mutex();
  readonly #rulesAbove: IgnoreRules;
  /** Files with more links, through which they can change without an event here. */
  readonly #linked = new Map<string, Folder>();
  #size = { files: 0, folders: 0 };
  #identity: string | undefined;
  #needsScan = true;
  #isClosed = false;
  #timeSlice = new TimeSlice();

  constructor(root: string, options: TreeOptions) {
    this.#options = options;
    this.#rulesAbove = IgnoreRules.above(root);
    this.root = new Folder(root, undefined, this.#rulesAbove);
    this.#watcher = new Watcher();
  }

  /** Whether every change shows as an event, so that `sync` costs next to nothing. */
  get isWatched(): boolean {
    return this.#watcher.unwatched.size === 0;
  }

  /** When the last event came, by `performance.now`. */
  get lastEventAt(): number {
    this.#watcher.poll();
    return this.#watcher.lastEventAt;
  }

  /** False if `sync` would do nothing. */
  get mayBeStale(): boolean {
    if (this.#needsScan || !this.isWatched || !this.#mutex.isIdle) return true;
    return this.#watcher.hasEvents || this.#linked.size > 0;
  }

  /**
   * Resolves once all that changed before the call is in the tree. With `only`, unwatched folders
   * are looked at just for those paths. Throws if the root is gone or too large.
   */
  async sync(only?: string[]): Promise<void> {
    if (this.mayBeStale) await this.#mutex.run(() => this.#sync(only));
  }

  /** Undefined for a folder that the tree does not hold. */
  folderAt(folder: string): Folder | undefined {
    if (!isInside(this.root.path, folder)) return undefined;
    let found: TreeEntry | undefined = this.root;
    for (const name of folder.slice(this.root.path.length).split(path.sep)) {
      if (name !== '') found = typeof found === 'object' ? found.entries.get(name) : undefined;
    }
    return typeof found === 'object' ? found : undefined;
  }

  /** Whether a new folder at this path would be covered in full, by the rules known so far. */
  wouldCover(folder: string): boolean {
    const known = pathAndParents(path.dirname(folder))
      .map((it) => this.folderAt(it))
      .find(Boolean);
    if (known?.coverage !== 'full' || packageFolders.has(path.basename(folder))) return false;
    return !known.isIgnored && !known.rules.ignores(folder, true);
  }

  /** Calls back once, soon after anything may have changed. A later call replaces the callback. */
  notifyOnce(callback: () => void): void {
    if (!this.#isClosed) this.#watcher.notifyOnce(callback);
  }

  /** For when `notices` has changed. */
  rescan(): void {
    this.#needsScan = true;
  }

  close(): void {
    if (!this.#isClosed) this.#watcher.close();
    this.#isClosed = true;
  }

  async #sync(only: string[] | undefined): Promise<void> {
    this.#timeSlice = new TimeSlice();
    const identity = folderIdentity(this.root.path);
    const wasComplete = !this.#needsScan && identity === this.#identity;
    // Until this pass has ended, since an error would lose the events that it took.
    this.#needsScan = true;
    this.#assertUsable();
    if (!identity) throw new Failure('not_found', `${this.root.path} is missing`);
    this.#identity = identity;

    for (const [file, folder] of this.#linked) this.#watcher.mark(folder, path.basename(file));
    if (only && !this.isWatched) this.#markWithParents(only);
    const { byFolder, hasOverflowed } = this.#watcher.takeEvents();
    if (!wasComplete || hasOverflowed) await this.#scan(this.root, true);
    const parentsFirst = [...byFolder].toSorted(([a], [b]) => a.path.length - b.path.length);
    for (const [folder, names] of parentsFirst) await this.#applyEvents(folder, names);
    for (const folder of only || !wasComplete ? [] : [...this.#watcher.unwatched]) {
      if (!folder.isRemoved && this.#mayHaveChanged(folder)) await this.#scan(folder, false);
    }
    this.#needsScan = false;
  }

  #markWithParents(paths: string[]): void {
    const listings = new Map<Folder, Set<string>>();
    for (const each of new Set(paths.flatMap((it) => [...pathAndParents(it)]))) {
      const [folder, name] = [this.folderAt(path.dirname(each)), path.basename(each)];
      if (!folder || this.unreadable.has(folder.path)) continue;
      const names = listings.get(folder) ?? namesIn(folder.path);
      listings.set(folder, names);
      // Looking a name up would also find it in another letter case.
      if (names.has(name)) this.#watcher.mark(folder, name);
      else this.#set(folder, name, undefined);
    }
  }

  /** Where files are not tracked one by one, a folder's own time tells whether names changed. */
  #mayHaveChanged(folder: Folder): boolean {
    const hasFiles = folder.entries.values().some((entry) => typeof entry === 'number');
    if (folder.coverage === 'full' || hasFiles || folder.stamp < 0) return true;
    const stats = tryStat(folder.path);
    return !stats || stampOf(stats) !== folder.stamp;
  }

  async #applyEvents(folder: Folder, names: Map<string, number>): Promise<void> {
    if (folder.isRemoved) return;
    const hasNewRules = names.has('.gitignore') || (names.get('.git') ?? 0) & ~eventBits.attributes;
    const hasOddName = names.keys().some((name) => name.includes('\uFFFD'));
    if (folder.coverage === 'full' && hasNewRules) await this.#scan(folder, true);
    else if (hasOddName) await this.#scan(folder, false);
    if (folder.coverage === 'git' && names.has('exclude') && folder.top.parent)
      await this.#scan(folder.top.parent, true);

    for (const [name, bits] of names) {
      if (name === '' || folder.isRemoved || name.includes('\uFFFD')) continue;
      const isWritten = (bits & eventBits.written) !== 0;
      // A folder of the same name may be another one now.
      const isReplaced = (bits & (eventBits.created | eventBits.movedOrDeleted)) !== 0;
      const inner = this.#look(folder, name, isWritten, true);
      if (
        inner &&
        (isReplaced || !inner.isListed || this.unreadable.has(inner.path) || isClosed(inner))
      )
        await this.#scan(inner, true);
      if (this.#timeSlice.isDue) await this.#yield();
    }
  }

  /** Lists a folder, and below it all folders or, without `isDeep`, the new ones. */
  async #scan(start: Folder, isDeep: boolean): Promise<void> {
    const folders = [start];
    for (const folder of folders) {
      if (folder.isRemoved) continue;
      const { stamp } = folder;
      const entries = this.#list(folder);
      if (!entries) continue;
      const wasListed = folder.isListed;
      const gone = new Set(folder.entries.keys());
      for (const entry of entries) {
        if (isTempName(entry.name)) continue;
        gone.delete(entry.name);
        if (
          (entry.isFile() || entry.isSymbolicLink()) &&
          !this.#holdsFile(folder, entry.name) &&
          !folder.entries.has(entry.name)
        )
          continue;
        const inner = this.#look(folder, entry.name, false, false);
        if (inner && (isDeep || !inner.isListed)) folders.push(inner);
        if (this.#timeSlice.isDue) await this.#yield();
      }
      for (const name of gone) this.#set(folder, name, undefined);
      folder.isListed = true;
      // The folder's listeners learn of files that the tree does not hold only this way.
      const hasSameNames = folder.coverage === 'ignored' && stamp > 0 && stamp === folder.stamp;
      if (!wasListed || (folder.coverage !== 'full' && !hasSameNames))
        this.#tell(folder, '', false);
      if (this.#timeSlice.isDue) await this.#yield();
    }
  }

  /** Undefined if it cannot be read, in which case what is known of it stays. */
  #list(folder: Folder): Dirent[] | undefined {
    const { parent, coverage } = folder;
    if (
      coverage === 'packages' &&
      parent?.coverage === 'packages' &&
      !this.#watcher.hasSpareWatches
    )
      return undefined;
    this.#watcher.add(folder);
    this.unreadable.delete(folder.path);
    try {
      folder.stamp = stampOf(lstatSync(folder.path));
      const entries = readdirSync(folder.path, { withFileTypes: true });
      const has = (name: string): boolean => entries.some((entry) => entry.name === name);
      const inherited = parent?.rules ?? this.#rulesAbove;
      const hasRules = coverage === 'full' && (has('.git') || has('.gitignore'));
      folder.rules = hasRules ? inherited.inside(folder.path, has('.git')) : inherited;
      return entries;
    } catch (error) {
      if (!parent) throw toFailure(error, folder.path);
      if (!isMissing(error)) this.#noteUnreadable(folder);
      return undefined;
    }
  }

  /** Brings one entry up to date, and returns it if it is a folder. */
  #look(folder: Folder, name: string, isWritten: boolean, isEvent: boolean): Folder | undefined {
    const filePath = childPath(folder.path, name);
    if (filePath === this.#options.skipped) return undefined;
    const known = folder.entries.get(name);
    let stats: Stats | undefined;
    try {
      stats = statOf(filePath);
    } catch {
      return this.#noteUnreadable(folder);
    }
    if (stats?.isSocket()) this.sockets.add(filePath);
    if (stats?.isDirectory()) return this.#lookAtFolder(folder, name, stats, isEvent);

    // A name that is not UTF-8 cannot be opened, but its loss can still be noticed.
    const unopenable = !isEvent && name.includes('\uFFFD') ? unopenableStamp : undefined;
    const isHeld = this.#holdsFile(folder, name) && !stats?.isSocket();
    const stamp = isHeld ? (stats ? stampOf(stats) : unopenable) : undefined;
    if (stats && stats.nlink > 1 && stamp && folder.coverage === 'full')
      this.#linked.set(filePath, folder);
    else if (this.#linked.size > 0) this.#linked.delete(filePath);
    if (known === undefined && stats && folder.coverage === 'full') {
      this.counted.files += 1;
      this.counted.bytes += stats.size <= maxChangeBytes ? stats.size : 0;
    }

    // A scan cannot trust a stamp that was taken just after a write. An event can.
    const isUnsure =
      typeof known === 'number' && known < 0 && (!isEvent || folder.watch === undefined);
    const isSame = typeof known === 'number' && Math.abs(known) === Math.abs(stamp ?? 0);
    this.#set(folder, name, stamp, isSame);
    if (isWritten || isUnsure || (isEvent && folder.coverage !== 'full'))
      this.#tell(folder, name, isWritten || isUnsure);
    return undefined;
  }

  #lookAtFolder(parent: Folder, name: string, stats: Stats, isEvent: boolean): Folder {
    const known = parent.entries.get(name);
    const isNew = typeof known !== 'object';
    const folder = isNew ? new Folder(childPath(parent.path, name), parent, parent.rules) : known;
    const coverage = this.#coverageOf(folder, parent, !isNew && known.coverage === 'full');
    if (isNew) folder.coverage = coverage;
    else if (coverage !== folder.coverage) {
      this.#watcher.remove(folder);
      Object.assign(folder, { coverage, isListed: false });
    }
    this.#set(parent, name, folder, !isNew);
    if (!isNew && (isEvent || stampOf(stats) !== folder.stamp)) this.#tell(parent, name, false);
    return folder;
  }

  #coverageOf(folder: Folder, parent: Folder, wasFull: boolean): Coverage {
    const name = path.basename(folder.path);
    if (parent.coverage === 'git' || parent.coverage === 'packages') return parent.coverage;
    if (name === '.git') return 'git';
    if (packageFolders.has(name)) return 'packages';
    folder.isIgnored = parent.ignores(name, true);
    if (!folder.isIgnored && parent.coverage === 'full') return 'full';
    if (parent.coverage === 'full' && (wasFull || this.#options.keeps(folder.path))) return 'full';
    if (ignoredPackageFolders.has(name)) return 'packages';
    return parent.coverage === 'full' && parent.rules.tracksFilesIn(folder.path)
      ? 'full'
      : 'ignored';
  }

  #noteUnreadable({ coverage, path: folder }: Folder): undefined {
    if (coverage !== 'packages') this.unreadable.add(folder);
  }

  #holdsFile({ coverage, path: folder }: Folder, name: string): boolean {
    return (
      coverage === 'full' ||
      (coverage === 'ignored' && this.#options.notices(childPath(folder, name)))
    );
  }

  #set(folder: Folder, name: string, entry: TreeEntry | undefined, isSame = false): void {
    const known = folder.entries.get(name);
    if (entry === undefined) folder.entries.delete(name);
    else folder.entries.set(name, entry);
    if (isSame || known === entry) return;

    if (typeof known === 'number') this.#size.files -= 1;
    for (const removed of typeof known === 'object' ? known.walk() : []) {
      removed.isRemoved = true;
      this.#watcher.remove(removed);
      this.#size.folders -= 1;
      for (const [inner, each] of removed.entries) {
        if (typeof each !== 'number') continue;
        this.#size.files -= 1;
        if (this.#linked.size > 0) this.#linked.delete(childPath(removed.path, inner));
      }
    }
    if (entry !== undefined) this.#size[typeof entry === 'number' ? 'files' : 'folders'] += 1;
    this.#tell(folder, name, false);
  }

  #tell(folder: Folder, name: string, isWritten: boolean): void {
    for (const listener of this.listeners) listener(folder, name, isWritten);
  }

  async #yield(): Promise<void> {
    await this.#timeSlice.yieldIfDue();
    this.#assertUsable();
  }

  #assertUsable(): void {
    if (this.#isClosed) throw new Failure('stopped', `${this.root.path} is no longer watched`);
    const { files, folders } = this.#size;
    if (files <= maxFiles && folders <= maxFolders) return;
    const limit = files > maxFiles ? counted(maxFiles, 'file') : counted(maxFolders, 'folder');
    throw new Failure('too_large', `it has more than ${limit}`);
  }
}

/** A change of its mode may have made it unreadable. */
function isClosed(folder: Folder): boolean {
  return ((tryStat(folder.path)?.mode ?? 0) & 0o500) !== 0o500;
}

function tryStat(filePath: string): Stats | undefined {
  try {
    return statOf(filePath);
  } catch {
    return undefined;
  }
}
