import { closeSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { constants, zstdCompress, zstdCompressSync } from 'node:zlib';
import { toFailure } from '../../platform/errors.ts';
import { mebibyte } from '../../platform/units.ts';
import { FolderHandles, syncAll } from '../disk/folder-handles.ts';
import { smallFileBytes } from '../disk/read-file.ts';
import { writeNewFile } from '../disk/write-new.ts';
import type { ContentStore } from './content-store.ts';
import { newRef } from './entry.ts';

const packBytes = 2 * mebibyte;
const maxPacksInFlight = 3;
const zstdOptions = { chunkSize: 256 * 1024, params: { [constants.ZSTD_c_compressionLevel]: 3 } };
const compress = promisify(zstdCompress);

interface Pack {
  name: string;
  contents: { sha256: string; offset: number; size: number }[];
  size: number;
  storedSize: number;
}

type OpenPack = Pick<Pack, 'contents' | 'size'> & { buffer: Buffer };

/** Large buffers make the garbage collector run, so a few are used again while a capture lasts. */
const spareBuffers: WeakRef<Buffer>[] = [];

/** Adds content to the store: `add`, `flush` and then `commit`, as often as needed. */
export class ContentWriter implements Disposable {
  readonly #store: ContentStore;
  readonly #pins = new Set<string>();
  readonly #uncommitted = new Set<string>();
  readonly #writing: Promise<void>[] = [];
  readonly #written: Pack[] = [];
  #open: OpenPack | undefined;

  constructor(store: ContentStore) {
    this.#store = store;
  }

  /** Keeps a hash or a repository's copy from being collected until this writer is closed. */
  pin(name: string): void {
    if (this.#pins.size === 0) {
      this.#store.pins.add(this.#pins);
      this.#store.pinsDuringCollection?.add(this.#pins);
    }
    this.#pins.add(name);
  }

  /** Pins it, and says whether it is there. */
  has(sha256: string): boolean {
    this.pin(sha256);
    return this.#uncommitted.has(sha256) || this.#store.has(sha256);
  }

  /** Copies small content. Returns a promise only when the disk has to catch up. */
  add(sha256: string, bytes: Buffer): Promise<void> | undefined {
    return this.has(sha256) ? undefined : this.addAnew(sha256, bytes);
  }

  /** Even if it is in another pack already, which it then leaves. */
  addAnew(sha256: string, bytes: Buffer): Promise<void> | undefined {
    if (bytes.length + (this.#open?.size ?? 0) > packBytes) this.#seal();
    // A large file gets a pack of its own, so that reading a small one stays quick.
    const isLarge = bytes.length > packBytes;
    const open = (this.#open ??= {
      contents: [],
      size: 0,
      buffer: isLarge ? bytes : (spareBuffers.pop()?.deref() ?? Buffer.allocUnsafeSlow(packBytes)),
    });
    this.#uncommitted.add(sha256);
    open.contents.push({ sha256, offset: open.size, size: bytes.length });
    open.size += isLarge ? bytes.length : bytes.copy(open.buffer, open.size);
    if (isLarge) this.#seal();
    return this.#writing.length > maxPacksInFlight ? this.#writing.shift() : undefined;
  }

  /** Resolves once all that was added is on the disk. */
  async flush(): Promise<void> {
    this.#seal();
    for (const writing of this.#writing.splice(0)) await writing;
  }

  /** Inside the transaction that stores what refers to the content. */
  commit(): void {
    const { database } = this.#store;
    const insert = database.sql('REPLACE INTO contents VALUES (unhex(?), ?, ?, ?)');
    for (const { name, contents, size, storedSize } of this.#written.splice(0)) {
      const pack = database
        .sql('INSERT INTO packs VALUES (NULL, ?, 1, ?, ?)')
        .run(name, size, storedSize);
      for (const each of contents)
        insert.run(each.sha256, pack.lastInsertRowid, each.offset, each.size);
    }
    this.#uncommitted.clear();
  }

  [Symbol.dispose](): void {
    this.#store.pins.delete(this.#pins);
    // After a failure, which is often a full disk.
    for (const { name } of this.#written)
      rmSync(path.join(this.#store.folder, name), { force: true });
  }

  #seal(): void {
    if (!this.#open) return;
    const writing = this.#write(this.#open);
    // The error is thrown by whoever waits for it.
    writing.catch(() => undefined);
    this.#writing.push(writing);
    this.#open = undefined;
  }

  async #write({ contents, size, buffer }: OpenPack): Promise<void> {
    const name = newRef();
    this.pin(name);
    const whole = buffer.subarray(0, size);
    const packed =
      size <= smallFileBytes
        ? zstdCompressSync(whole, zstdOptions)
        : await compress(whole, zstdOptions);
    if (size <= packBytes) spareBuffers.push(new WeakRef(buffer));
    const file = path.join(this.#store.folder, name);
    const folders = new FolderHandles();
    try {
      const descriptor = await writeNewFile(folders.at(file), packed, { mode: 0o600 });
      await Promise.all([
        syncAll([descriptor]).finally(() => closeSync(descriptor)),
        folders.sync(),
      ]);
    } catch (error) {
      await rm(file, { force: true });
      throw toFailure(error, "Deckhand's state folder");
    } finally {
      folders.close();
    }
    this.#written.push({ name, contents, size, storedSize: packed.length });
  }
}
