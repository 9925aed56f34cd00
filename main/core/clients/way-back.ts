import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { lineage } from '../access/paths.ts';
import type { ConfigFile } from '../files/config-file.ts';

const noteSchema = z.object({
  /** Of the config as Deckhand left it. */
  sha256: z.string(),
  /** How many bytes at each end are the original's, and the original's between them. Null: no file. */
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
 * Remembers how to get a config's very bytes back. The text alone cannot tell whether its list of
 * servers, or the file itself, was there before. Only the few bytes that differ are kept.
 */
export class WayBack {
  readonly #file: ConfigFile;
  readonly #note: string;

  constructor(stateFolder: string, file: ConfigFile) {
    this.#file = file;
    this.#note = path.join(stateFolder, 'clients', `${hash('sha1', file.place)}.json`);
  }

  /** The config as it is now, taken for the original. */
  present(): Original {
    const { place, entry } = this.#file;
    const madeFolders = [...lineage(path.dirname(place))].filter((folder) => !existsSync(folder));
    return { bytes: entry.kind === 'file' ? entry.bytes : undefined, madeFolders };
  }

  /** Undefined if anything else has changed the config since. */
  recall(): Original | undefined {
    const { entry } = this.#file;
    const note = this.#read();
    if (entry.kind !== 'file' || note?.sha256 !== entry.sha256) return undefined;
    const { splice, madeFolders } = note;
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

  remember({ bytes, madeFolders }: Original, edited: Buffer): void {
    const splice = bytes ? spliceBetween(bytes, edited) : null;
    mkdirSync(path.dirname(this.#note), { recursive: true, mode: 0o700 });
    const note = { sha256: hash('sha256', edited), splice, madeFolders };
    writeFileSync(this.#note, JSON.stringify(note), { mode: 0o600 });
  }

  forget(original: Original | undefined): void {
    rmSync(this.#note, { force: true });
    try {
      for (const folder of original?.madeFolders ?? []) rmdirSync(folder);
    } catch {
      // The client has put files of its own there since.
    }
  }

  /** Without a note the entry is still removed, so one that cannot be read counts as none. */
  #read(): z.infer<typeof noteSchema> | undefined {
    try {
      return noteSchema.parse(JSON.parse(readFileSync(this.#note, 'utf8')));
    } catch {
      return undefined;
    }
  }
}

function spliceBetween(original: Buffer, edited: Buffer): z.infer<typeof noteSchema>['splice'] {
  const shorter = Math.min(original.length, edited.length);
  let [head, tail] = [0, 0];
  while (head < shorter && original[head] === edited[head]) head += 1;
  while (head + tail < shorter && original.at(-1 - tail) === edited.at(-1 - tail)) tail += 1;
  return { head, tail, middle: original.toString('base64', head, original.length - tail) };
}
