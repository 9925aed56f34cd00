import { hash } from 'node:crypto';
import { closeSync, mkdirSync, openSync, readFileSync, readSync } from 'node:fs';
import path from 'node:path';
import { zstdDecompressSync } from 'node:zlib';
import { errorCode, Failure, isMissing } from '../../platform/errors.ts';
import { childPath } from '../../platform/paths.ts';
import type { ContentSource } from '../disk/apply-changes.ts';
import { contentFolderName, type Database } from '../store/database.ts';

const maxCachedPacks = 4;
const cacheLifeMs = 1000;

interface Location {
  name: string;
  is_compressed: number;
  pack_size: number;
  stored_size: number;
  offset: number;
  size: number;
}

/**
 * Bytes by their SHA-256, each stored once. They lie in packs: files that never change, in which
 * many small contents are compressed together. Copies of repositories are kept beside them.
 */
export class ContentStore implements ContentSource {
  readonly folder: string;
  readonly database: Database;
  /** The hashes and names that each open writer needs, which must not be collected. */
  readonly pins = new Set<Set<string>>();
  /** While garbage is being collected, every writer that has been open since it began. */
  pinsDuringCollection: Set<Set<string>> | undefined;
  readonly #cache = new Map<string, Buffer>();
  readonly #cacheTimer = setTimeout(() => this.#cache.clear(), cacheLifeMs).unref();

  constructor(stateFolder: string, database: Database) {
    this.database = database;
    this.folder = path.join(stateFolder, contentFolderName);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
  }

  has(sha256: string): boolean {
    return (
      this.database.sql('SELECT 1 FROM contents WHERE hash = unhex(?)').get(sha256) !== undefined
    );
  }

  /** Its share of its pack. */
  storedSize(sha256: string): number {
    const location = this.#locate(sha256);
    return location
      ? Math.ceil((location.size * location.stored_size) / (location.pack_size || 1))
      : 0;
  }

  read(sha256: string): Buffer {
    const location = this.#locate(sha256);
    if (!location) throw new Failure('expired', 'The old content is no longer kept.');
    let cause: unknown;
    try {
      const bytes = this.#load(location);
      if (hash('sha256', bytes) === sha256) return bytes;
    } catch (error) {
      if (!isMissing(error) && !errorCode(error)?.startsWith('Z')) throw error;
      cause = error;
    }
    // Forgotten, so that the same bytes are stored anew when they are next seen.
    this.database.sql('DELETE FROM contents WHERE hash = unhex(?)').run(sha256);
    throw new Failure('store_damaged', 'The stored content is missing or damaged.', { cause });
  }

  repositoryFolder(copy: string): string {
    return path.join(this.folder, copy);
  }

  #locate(sha256: string): Location | undefined {
    return this.database
      .sql<Location>(
        `SELECT name, is_compressed, packs.size AS pack_size, stored_size, offset, contents.size
         FROM contents JOIN packs ON packs.id = pack WHERE hash = unhex(?)`,
      )
      .get(sha256);
  }

  #load({
    name,
    is_compressed: isCompressed,
    pack_size: packSize,
    offset,
    size,
  }: Location): Buffer {
    const file = childPath(this.folder, name);
    if (!isCompressed) {
      const [descriptor, bytes] = [openSync(file, 'r'), Buffer.alloc(size)];
      try {
        readSync(descriptor, bytes, 0, size, offset);
        return bytes;
      } finally {
        closeSync(descriptor);
      }
    }
    // Files that were stored together are usually read together.
    const pack =
      this.#cache.get(name) ?? zstdDecompressSync(readFileSync(file), { chunkSize: packSize + 64 });
    this.#cache.delete(name);
    this.#cache.set(name, pack);
    const [oldest = name] = this.#cache.keys();
    if (this.#cache.size > maxCachedPacks) this.#cache.delete(oldest);
    this.#cacheTimer.refresh();
    return pack.subarray(offset, offset + size);
  }
}
