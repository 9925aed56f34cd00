import { watch, type FSWatcher } from 'node:fs';
import path from 'node:path';
import { remoteMountOf } from '../../platform/mounts.ts';
import { isTempName } from '../disk/apply-changes.ts';
import type { Folder } from './folder.ts';
import { eventBits, Inotify } from './inotify.ts';

const { written, attributes, movedOrDeleted, created, selfDeleted, selfMoved, overflow } =
  eventBits;
const namesChanged = movedOrDeleted | created | selfDeleted | selfMoved;

/** Installed packages and build output get this many watches; the rest are left for source. */
const maxSpareWatches = 20_000;

/** What has happened since the events were last taken. */
export interface Events {
  /** For each folder, the bits of its entries' events by name. */
  byFolder: Map<Folder, Map<string, number>>;
  /** Events were lost, so everything has to be looked at. */
  hasOverflowed: boolean;
}

/** Says which entries to look at. Where it cannot, the folder is in `unwatched`. */
export class Watcher {
  readonly unwatched = new Set<Folder>();
  /** When the last event came, by `performance.now`. */
  lastEventAt = 0;
  readonly #inotify = Inotify.open();
  readonly #folders = new Map<number, Folder>();
  #hints: FSWatcher | undefined;
  #events: Events = { byFolder: new Map(), hasOverflowed: false };
  #spareWatches = 0;
  #onEvent: (() => void) | undefined;

  /** Empties the kernel's queue. */
  poll(): void {
    this.#inotify?.drain((number, bits, name) => this.#note(number, bits, name));
  }

  get hasEvents(): boolean {
    this.poll();
    return this.#events.hasOverflowed || this.#events.byFolder.size > 0;
  }

  get hasSpareWatches(): boolean {
    return this.#inotify !== undefined && this.#spareWatches < maxSpareWatches;
  }

  /** Calls back once, soon after anything may have changed. A later call replaces the callback. */
  notifyOnce(callback: () => void): void {
    this.#onEvent = callback;
    this.#inotify?.notifyOnce(() => this.#notify());
    if (this.hasEvents) this.#notify();
  }

  takeEvents(): Events {
    this.poll();
    const events = this.#events;
    this.#events = { byFolder: new Map(), hasOverflowed: false };
    return events;
  }

  /** Makes up an event, so that an entry is looked at. */
  mark(folder: Folder, name: string, bits = attributes): void {
    const { byFolder } = this.#events;
    const names = byFolder.get(folder) ?? new Map<string, number>();
    byFolder.set(folder, names.set(name, (names.get(name) ?? 0) | bits));
  }

  /** To be called before the folder is listed, so that nothing falls between the two. */
  add(folder: Folder): void {
    if (process.platform !== 'linux' && !folder.parent)
      this.#hints ??= this.#watchForHints(folder.path);
    const { coverage } = folder;
    const isSpare = coverage === 'ignored' || coverage === 'packages';
    const isNew = folder.watch === undefined;
    const mayWatch = !remoteMountOf(folder.path) && (!isSpare || !isNew || this.hasSpareWatches);
    // Linking a git file changes its attributes, which must not look like news.
    const bits = namesChanged | written | (coverage === 'git' ? 0 : attributes);
    const number = mayWatch ? this.#inotify?.watch(folder.path, bits) : undefined;
    if (number !== folder.watch) this.remove(folder);
    if (number === undefined) return void this.unwatched.add(folder);
    if (isSpare && folder.watch === undefined) this.#spareWatches += 1;
    this.unwatched.delete(folder);
    this.#folders.set((folder.watch = number), folder);
  }

  remove(folder: Folder): void {
    const { watch: number, coverage } = folder;
    this.unwatched.delete(folder);
    folder.watch = undefined;
    if (number === undefined) return;
    if (coverage === 'ignored' || coverage === 'packages') this.#spareWatches -= 1;
    // A renamed folder keeps its number, and its new place may have taken that over already.
    if (this.#folders.get(number) !== folder) return;
    this.#folders.delete(number);
    this.#inotify?.unwatch(number);
  }

  close(): void {
    this.#inotify?.close();
    this.#hints?.close();
  }

  /** These events come late and in no order, so they only say when a scan is worth it. */
  #watchForHints(root: string): FSWatcher {
    const stop = (): void => {
      this.#hints?.close();
      this.#hints = undefined;
    };
    return watch(root, { recursive: true, persistent: false }, (_event, name) => {
      // Windows reports a deleted root by its whole path, over and over.
      if (name && path.isAbsolute(name)) stop();
      this.lastEventAt = performance.now();
      this.#notify();
    }).on('error', stop);
  }

  #notify(): void {
    const callback = this.#onEvent;
    this.#onEvent = undefined;
    callback?.();
  }

  #note(number: number, bits: number, name: string): void {
    const folder = this.#folders.get(number);
    if (bits & overflow) this.#events.hasOverflowed = true;
    else if (!folder || isTempName(name) || (name === '' && folder.parent)) return;
    else this.mark(folder, name, bits);
    this.lastEventAt = performance.now();
  }
}
