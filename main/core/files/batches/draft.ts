import { accessSync, constants, readdirSync } from 'node:fs';
import path from 'node:path';
import { TimeSlice } from '../../../platform/async.ts';
import { assertSizeWithin, Failure } from '../../../platform/errors.ts';
import { childPath } from '../../../platform/paths.ts';
import { mebibyte } from '../../../platform/units.ts';
import type { PathGuard } from '../../access/path-guard.ts';
import {
  absent,
  isSameVersion,
  type Change,
  type DiskEntry,
  type FileEntry,
  type FileVersion,
} from '../../disk/entry.ts';
import { absentVariants } from '../../disk/letter-case.ts';
import { loadedFile, readEntry } from '../../disk/read-entry.ts';
import { readChunks, slices, type Chunks } from '../../disk/read-file.ts';
import { statOf } from '../../disk/stat.ts';
import type { ContentStore } from '../../timeline/content-store.ts';
import { ContentWriter } from '../../timeline/content-writer.ts';
import { SeenInBatch } from './seen-files.ts';

const maxHeldBytes = 256 * mebibyte;
const maxUnstoredBytes = 64 * mebibyte;

export interface OpenFile {
  filePath: string;
  /** As results name it. */
  path: string;
  chunks: Chunks;
}

/** The disk as a batch would leave it. Steps read and change this; nothing is written. */
export class Draft implements Disposable {
  readonly guard: PathGuard;
  readonly writer: ContentWriter;
  readonly seen: SeenInBatch;
  /** The running step, which changes are attributed to. */
  step = { id: '', operation: '' };
  copiedBytes = 0;
  readonly #changes = new Map<string, Change>();
  readonly #originals = new Map<string, DiskEntry>();
  readonly #draftedIn = new Map<string, Set<string>>();
  readonly #content: ContentStore;
  readonly #realFolders = new Map<string, boolean>();
  #heldBytes = 0;

  constructor(guard: PathGuard, content: ContentStore, seen = new SeenInBatch(new Map())) {
    this.guard = guard;
    this.seen = seen;
    this.#content = content;
    this.writer = new ContentWriter(content);
  }

  [Symbol.dispose](): void {
    this.writer[Symbol.dispose]();
  }

  /** What differs from the disk, without changes that a later step reverted. */
  get changes(): Change[] {
    return [...this.#changes.values()].filter(({ before, after }) => !isSameVersion(before, after));
  }

  kindOf(filePath: string): 'absent' | 'folder' | 'file' {
    this.guard.check(filePath, 'look');
    const known = (this.#changes.get(filePath)?.after ?? this.#originals.get(filePath))?.kind;
    if (known)
      return known === 'absent' || known === 'folder'
        ? known
        : known === 'repository'
          ? 'folder'
          : 'file';
    const stats = statOf(filePath);
    if (!stats) return 'absent';
    return stats.isDirectory() ? 'folder' : 'file';
  }

  /** A file of any size, piece by piece. */
  chunks(filePath: string): Chunks {
    this.guard.check(filePath, 'read');
    const drafted = this.#changes.get(filePath)?.after;
    return drafted ? slices(this.#asFile(filePath, drafted).bytes) : readChunks(filePath);
  }

  /** The file that a step names. */
  open(given: string): OpenFile {
    const { guard } = this;
    const openAt = (filePath: string): OpenFile => ({
      filePath,
      path: guard.display(filePath),
      chunks: this.chunks(filePath),
    });
    try {
      return openAt(guard.resolveUnchecked(given));
    } catch {
      // The full resolution finds the name's real letter case, or explains the error.
      return openAt(guard.resolve(given));
    }
  }

  /** What is at a path that the step means to change. */
  async entryToChange(
    filePath: string,
  ): Promise<FileEntry | Extract<DiskEntry, { kind: 'absent' | 'folder' }>> {
    this.guard.check(filePath, this.kindOf(filePath) === 'file' ? 'change' : 'create');
    const entry = await this.entry(filePath);
    return entry.kind === 'absent' || entry.kind === 'folder'
      ? entry
      : this.#asFile(filePath, entry);
  }

  async fileToChange(filePath: string): Promise<FileEntry> {
    return this.#asFile(filePath, await this.entryToChange(filePath));
  }

  async fileToRead(filePath: string): Promise<FileEntry> {
    this.guard.check(filePath, 'read');
    return this.#asFile(filePath, await this.entry(filePath));
  }

  /** Unchecked: the caller must have checked the path with the guard. */
  async entry(filePath: string): Promise<DiskEntry> {
    return this.#changes.get(filePath)?.after ?? this.#original(filePath);
  }

  /**
   * Like `entry`, for any number of paths: a file's bytes go to the content store instead of
   * staying in memory. What lies behind a symlink counts as absent.
   */
  async lightEntry(filePath: string): Promise<DiskEntry> {
    const known = this.#changes.get(filePath)?.after ?? this.#originals.get(filePath);
    if (known) return known;
    let entry = this.#isRealFolder(path.dirname(filePath)) ? await readEntry(filePath) : absent;
    if (entry.kind === 'file' && entry.bytes) {
      const isStored = this.writer.has(entry.sha256) && this.#content.has(entry.sha256);
      if (!isStored && this.#heldBytes + entry.size <= maxUnstoredBytes) this.#hold(entry.size);
      else {
        await this.writer.add(entry.sha256, entry.bytes);
        entry = { ...entry, bytes: undefined };
      }
    }
    this.#originals.set(filePath, entry);
    return entry;
  }

  /** To be called before reading paths of which some may differ only in letter case. */
  distinguishCase(paths: string[]): void {
    for (const filePath of absentVariants(paths)) {
      if (!this.#originals.has(filePath)) this.#originals.set(filePath, absent);
      this.#realFolders.set(filePath, false);
    }
  }

  notFound(filePath: string): Failure {
    const stepId = this.#changes.get(filePath)?.stepId;
    return stepId
      ? new Failure(
          'not_found',
          `${this.guard.display(filePath)} would be gone after the step ${stepId}.`,
        )
      : notFound(this.guard, filePath);
  }

  isChanged(filePath: string): boolean {
    return this.#changes.has(filePath);
  }

  bytesOf(file: FileVersion): Buffer {
    return file.bytes ?? this.#content.read(file.sha256);
  }

  /** The paths in a folder. */
  list(folder: string): string[] {
    const names = this.#isRealFolder(folder) ? readdirSync(folder) : [];
    const all = new Set([
      ...names.map((name) => childPath(folder, name)),
      ...(this.#draftedIn.get(folder) ?? []),
    ]);
    return [...all].filter((filePath) => this.#changes.get(filePath)?.after.kind !== 'absent');
  }

  /** Sets what is at a path, and makes the folders above it. */
  async put(filePath: string, after: DiskEntry): Promise<void> {
    this.guard.check(filePath, 'create');
    const before = await this.#original(filePath);
    if (after.kind !== 'absent') await this.makeFolder(path.dirname(filePath));
    if (before.kind === 'file' && after.kind === 'file') this.#assertWritable(filePath, before);
    this.set(filePath, after);
  }

  /** Unchecked, and only for a path that has been read. */
  set(filePath: string, after: DiskEntry): void {
    const before = this.#originals.get(filePath) ?? absent;
    this.#hold(sizeOf(after) - sizeOf(this.#changes.get(filePath)?.after));
    const { id: stepId, operation } = this.step;
    this.#changes.set(filePath, { path: filePath, before, after, stepId, operation });
    const folder = path.dirname(filePath);
    this.#draftedIn.set(folder, (this.#draftedIn.get(folder) ?? new Set<string>()).add(filePath));
  }

  /** Unchecked. Removes what is at a path and all that is in it, and returns those paths. */
  async removeAll(top: string): Promise<string[]> {
    const paths = [top];
    const timeSlice = new TimeSlice();
    for (const filePath of paths) {
      if ((await this.lightEntry(filePath)).kind === 'folder')
        for (const inner of this.list(filePath)) paths.push(inner);
      this.set(filePath, absent);
      if (timeSlice.isDue) await timeSlice.yieldIfDue();
    }
    return paths;
  }

  async makeFolder(filePath: string): Promise<void> {
    const kind = this.kindOf(filePath);
    if (kind === 'absent') return this.put(filePath, { kind: 'folder' });
    if (kind === 'file') {
      throw new Failure(
        'exists',
        `${this.guard.display(filePath)} is a file, where a folder is needed.`,
      );
    }
  }

  async #original(filePath: string): Promise<DiskEntry> {
    let entry = this.#originals.get(filePath);
    if (entry) return entry;
    this.#hold(sizeOf((entry = await readEntry(filePath))));
    this.#originals.set(filePath, entry);
    return entry;
  }

  #hold(bytes: number): void {
    assertSizeWithin(
      maxHeldBytes,
      this.#heldBytes + bytes,
      'The old and new content of this batch',
    );
    this.#heldBytes += bytes;
  }

  #isRealFolder(folder: string): boolean {
    let isReal = this.#realFolders.get(folder);
    const parent = path.dirname(folder);
    isReal ??=
      parent === folder || (this.#isRealFolder(parent) && statOf(folder)?.isDirectory() === true);
    this.#realFolders.set(folder, isReal);
    return isReal;
  }

  #asFile(filePath: string, entry: DiskEntry): FileEntry {
    if (entry.kind === 'absent') throw this.notFound(filePath);
    return loadedFile(
      filePath,
      entry.kind === 'file' ? { ...entry, bytes: this.bytesOf(entry) } : entry,
    );
  }

  /** A rename would replace a read-only file without complaint, against its owner's wish. */
  #assertWritable(filePath: string, { mode = 0o666 }: FileVersion): void {
    if ((mode & 0o222) === 0)
      throw new Failure('read_only', `${this.guard.display(filePath)} is read-only.`);
    accessSync(filePath, constants.W_OK);
  }
}

export function notFound(guard: PathGuard, filePath: string): Failure {
  return new Failure(
    'not_found',
    `${guard.display(filePath)} does not exist in the root ${guard.root}.`,
  );
}

function sizeOf(entry: DiskEntry | undefined): number {
  return entry?.kind === 'file' ? (entry.bytes?.length ?? 0) : 0;
}
