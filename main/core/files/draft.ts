import { accessSync, constants, readdirSync } from 'node:fs';
import path from 'node:path';
import type { Gate } from '../access/gate.ts';
import { Failure } from '../failure.ts';
import { mebibyte } from '../units.ts';
import {
  type Change,
  type Entry,
  type FileEntry,
  isSameVersion,
  readEntry,
  refuseOver,
  statOf,
} from './entry.ts';
import { type Chunks, notAFile, readChunks, slices } from './read-file.ts';

const maxHeldBytes = 256 * mebibyte;

/** The disk as a batch would leave it. Steps read and change this; nothing is written. */
export class Draft {
  readonly gate: Gate;
  /** The step that is running, to whom changes are put down. */
  step = { id: '', operation: '' };
  copiedBytes = 0;
  readonly #changes = new Map<string, Change>();
  readonly #originals = new Map<string, Entry>();
  readonly #draftedIn = new Map<string, Set<string>>();
  #heldBytes = 0;

  constructor(gate: Gate) {
    this.gate = gate;
  }

  /** What differs from the disk. A change that a later step took back is none. */
  get changes(): Change[] {
    return [...this.#changes.values()].filter(
      ({ before, after }) => !isSameVersion(before, after) || modeOf(before) !== modeOf(after),
    );
  }

  kindOf(place: string): Entry['kind'] {
    this.gate.check(place, 'look');
    const drafted = this.#changes.get(place)?.after.kind;
    if (drafted) return drafted;
    const stats = statOf(place);
    if (!stats) return 'absent';
    return stats.isDirectory() ? 'folder' : 'file';
  }

  /** A file of any size, piece by piece. */
  chunks(place: string): Chunks {
    this.gate.check(place, 'read');
    const drafted = this.#changes.get(place)?.after;
    return drafted ? slices(this.#asFile(place, drafted).bytes) : readChunks(place);
  }

  /** The file that a step names, and how results name it. */
  open(given: string): { path: string; chunks: Chunks } {
    const { gate } = this;
    const openAt = (place: string): { path: string; chunks: Chunks } => ({
      path: gate.show(place),
      chunks: this.chunks(place),
    });
    try {
      return openAt(gate.presume(given));
    } catch {
      // The slower way finds the disk's own spelling, or says just what is wrong.
      return openAt(gate.resolve(given));
    }
  }

  /** What is at a path that the step means to change. */
  async entryToChange(place: string): Promise<Entry> {
    this.gate.check(place, this.kindOf(place) === 'file' ? 'change' : 'create');
    return this.entry(place);
  }

  async fileToChange(place: string): Promise<FileEntry> {
    return this.#asFile(place, await this.entryToChange(place));
  }

  async fileToRead(place: string): Promise<FileEntry> {
    this.gate.check(place, 'read');
    return this.#asFile(place, await this.entry(place));
  }

  /** Makes no check of its own: the caller has passed the gate. */
  async entry(place: string): Promise<Entry> {
    return this.#changes.get(place)?.after ?? this.#original(place);
  }

  isEmpty(folder: string): boolean {
    const names = statOf(folder)?.isDirectory() ? readdirSync(folder) : [];
    const drafted = this.#draftedIn.get(folder) ?? [];
    return [...names.map((name) => path.join(folder, name)), ...drafted].every(
      (place) => this.#changes.get(place)?.after.kind === 'absent',
    );
  }

  /** Sets what is at a path, and makes the folders above it. */
  async put(place: string, after: Entry): Promise<void> {
    this.gate.check(place, 'create');
    const before = await this.#original(place);
    if (after.kind !== 'absent') await this.makeFolder(path.dirname(place));
    if (before.kind === 'file' && after.kind === 'file') this.#refuseReadOnly(place, before);
    this.#hold(sizeOf(after) - sizeOf(this.#changes.get(place)?.after));
    const { id: stepId, operation } = this.step;
    this.#changes.set(place, { path: place, before, after, stepId, operation });
    const folder = path.dirname(place);
    this.#draftedIn.set(folder, (this.#draftedIn.get(folder) ?? new Set<string>()).add(place));
  }

  async makeFolder(place: string): Promise<void> {
    const kind = this.kindOf(place);
    if (kind === 'absent') return this.put(place, { kind: 'folder' });
    if (kind === 'file') {
      throw new Failure('exists', `${this.gate.show(place)} is a file, where a folder is needed.`);
    }
  }

  async #original(place: string): Promise<Entry> {
    let entry = this.#originals.get(place);
    if (entry) return entry;
    this.#hold(sizeOf((entry = await readEntry(place))));
    this.#originals.set(place, entry);
    return entry;
  }

  #hold(bytes: number): void {
    refuseOver(maxHeldBytes, this.#heldBytes + bytes, 'The old and new content of this batch');
    this.#heldBytes += bytes;
  }

  #asFile(place: string, entry: Entry): FileEntry {
    if (entry.kind === 'file') return entry;
    throw entry.kind === 'folder' ? notAFile(place, true) : notFound(this.gate, place);
  }

  /** A rename would replace a read-only file without complaint, against its owner's wish. */
  #refuseReadOnly(place: string, { mode = 0o666 }: FileEntry): void {
    if ((mode & 0o222) === 0)
      throw new Failure('read_only', `${this.gate.show(place)} is read-only.`);
    accessSync(place, constants.W_OK);
  }
}

export function notFound(gate: Gate, place: string): Failure {
  return new Failure('not_found', `${gate.show(place)} does not exist in the root ${gate.root}.`);
}

function sizeOf(entry: Entry | undefined): number {
  return entry?.kind === 'file' ? entry.bytes.length : 0;
}

function modeOf(entry: Entry): number | undefined {
  return entry.kind === 'file' ? entry.mode : undefined;
}
