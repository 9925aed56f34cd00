import { accessSync, constants, readdirSync } from 'node:fs';
import path from 'node:path';
import { Failure } from '../../../platform/errors.ts';
import { mebibyte } from '../../../platform/units.ts';
import type { PathGuard } from '../../access/path-guard.ts';
import {
  assertSizeWithin,
  isSameVersion,
  readEntry,
  statOf,
  type Change,
  type DiskEntry,
  type FileEntry,
} from '../../disk/entry.ts';
import { notAFile, readChunks, slices, type Chunks } from '../../disk/read-file.ts';

const maxHeldBytes = 256 * mebibyte;

/** The disk as a batch would leave it. Steps read and change this; nothing is written. */
export class Draft {
  readonly guard: PathGuard;
  /** The running step, which changes are attributed to. */
  step = { id: '', operation: '' };
  copiedBytes = 0;
  readonly #changes = new Map<string, Change>();
  readonly #originals = new Map<string, DiskEntry>();
  readonly #draftedIn = new Map<string, Set<string>>();
  #heldBytes = 0;

  constructor(guard: PathGuard) {
    this.guard = guard;
  }

  /** What differs from the disk, without changes that a later step reverted. */
  get changes(): Change[] {
    return [...this.#changes.values()].filter(
      ({ before, after }) => !isSameVersion(before, after) || modeOf(before) !== modeOf(after),
    );
  }

  kindOf(filePath: string): DiskEntry['kind'] {
    this.guard.check(filePath, 'look');
    const drafted = this.#changes.get(filePath)?.after.kind;
    if (drafted) return drafted;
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

  /** The file that a step names, and how results name it. */
  open(given: string): { path: string; chunks: Chunks } {
    const { guard } = this;
    const openAt = (filePath: string): { path: string; chunks: Chunks } => ({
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
  async entryToChange(filePath: string): Promise<DiskEntry> {
    this.guard.check(filePath, this.kindOf(filePath) === 'file' ? 'change' : 'create');
    return this.entry(filePath);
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

  isEmpty(folder: string): boolean {
    const names = statOf(folder)?.isDirectory() ? readdirSync(folder) : [];
    const drafted = this.#draftedIn.get(folder) ?? [];
    return [...names.map((name) => path.join(folder, name)), ...drafted].every(
      (filePath) => this.#changes.get(filePath)?.after.kind === 'absent',
    );
  }

  /** Sets what is at a path, and makes the folders above it. */
  async put(filePath: string, after: DiskEntry): Promise<void> {
    this.guard.check(filePath, 'create');
    const before = await this.#original(filePath);
    if (after.kind !== 'absent') await this.makeFolder(path.dirname(filePath));
    if (before.kind === 'file' && after.kind === 'file') this.#assertWritable(filePath, before);
    this.#hold(sizeOf(after) - sizeOf(this.#changes.get(filePath)?.after));
    const { id: stepId, operation } = this.step;
    this.#changes.set(filePath, { path: filePath, before, after, stepId, operation });
    const folder = path.dirname(filePath);
    this.#draftedIn.set(folder, (this.#draftedIn.get(folder) ?? new Set<string>()).add(filePath));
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

  #asFile(filePath: string, entry: DiskEntry): FileEntry {
    if (entry.kind === 'file') return entry;
    throw entry.kind === 'folder' ? notAFile(filePath, true) : notFound(this.guard, filePath);
  }

  /** A rename would replace a read-only file without complaint, against its owner's wish. */
  #assertWritable(filePath: string, { mode = 0o666 }: FileEntry): void {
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
  return entry?.kind === 'file' ? entry.bytes.length : 0;
}

function modeOf(entry: DiskEntry): number | undefined {
  return entry.kind === 'file' ? entry.mode : undefined;
}
