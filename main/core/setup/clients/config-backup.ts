import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { pathAndParents } from '../../../platform/paths.ts';
import type { ConfigFile } from '../../text/config-file.ts';

const backupSchema = z.object({
  /** Of the config as Deckhand left it. */
  sha256: z.string(),
  /**
   * The original is the first `head` and last `tail` bytes of that, with `middle` between. Null:
   * there was no file.
   */
  splice: z.object({ head: z.int(), tail: z.int(), middle: z.base64() }).nullable(),
  /** Deepest first. */
  madeFolders: z.array(z.string()),
});

/** A config before Deckhand's entry went in. With no bytes, there was no file. */
export interface Original {
  bytes: Buffer | undefined;
  madeFolders: string[];
}

/**
 * Lets a disconnect restore a config byte for byte, even if its list of servers or the file itself
 * was new. Only the bytes that differ are stored.
 */
export class ConfigBackup {
  readonly #file: ConfigFile;
  readonly #backupFile: string;

  constructor(stateFolder: string, file: ConfigFile) {
    this.#file = file;
    this.#backupFile = path.join(stateFolder, 'clients', `${hash('sha1', file.filePath)}.json`);
  }

  /** The config as it is now. */
  current(): Original {
    const { filePath, entry } = this.#file;
    const madeFolders = [...pathAndParents(path.dirname(filePath))].filter(
      (folder) => !existsSync(folder),
    );
    return { bytes: entry.kind === 'file' ? entry.bytes : undefined, madeFolders };
  }

  /** Undefined if anything else has changed the config since. */
  load(): Original | undefined {
    const { entry } = this.#file;
    const backupFile = this.#read();
    if (entry.kind !== 'file' || backupFile?.sha256 !== entry.sha256) return undefined;
    const { splice, madeFolders } = backupFile;
    if (!splice) return { bytes: undefined, madeFolders };
    const { bytes } = entry;
    const middle = Buffer.from(splice.middle, 'base64');
    const parts = [
      bytes.subarray(0, splice.head),
      middle,
      bytes.subarray(bytes.length - splice.tail),
    ];
    return { bytes: Buffer.concat(parts), madeFolders };
  }

  save({ bytes, madeFolders }: Original, edited: Buffer): void {
    const splice = bytes ? spliceBetween(bytes, edited) : null;
    mkdirSync(path.dirname(this.#backupFile), { recursive: true, mode: 0o700 });
    const backupFile = { sha256: hash('sha256', edited), splice, madeFolders };
    writeFileSync(this.#backupFile, JSON.stringify(backupFile), { mode: 0o600 });
  }

  remove(original: Original | undefined): void {
    rmSync(this.#backupFile, { force: true });
    try {
      for (const folder of original?.madeFolders ?? []) rmdirSync(folder);
    } catch {
      // The client has put files of its own there since.
    }
  }

  /** The entry can be removed without a backup, so an unreadable one is ignored. */
  #read(): z.infer<typeof backupSchema> | undefined {
    try {
      return backupSchema.parse(JSON.parse(readFileSync(this.#backupFile, 'utf8')));
    } catch {
      return undefined;
    }
  }
}

function spliceBetween(original: Buffer, edited: Buffer): z.infer<typeof backupSchema>['splice'] {
  const shorter = Math.min(original.length, edited.length);
  let [head, tail] = [0, 0];
  while (head < shorter && original[head] === edited[head]) head += 1;
  while (head + tail < shorter && original.at(-1 - tail) === edited.at(-1 - tail)) tail += 1;
  return { head, tail, middle: original.toString('base64', head, original.length - tail) };
}
