import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { realPathOf } from '../access/paths.ts';
import { Failure, toFailure } from '../failure.ts';
import { findHolders } from '../process/find-holders.ts';
import { codecFor } from '../text/codec.ts';
import { applyChanges } from './apply-changes.ts';
import { absent, type FileEntry, fileEntry, readEntry } from './entry.ts';
import { notAFile } from './read-file.ts';

/** A file that a person keeps, as it was when it was read. */
export interface ConfigFile {
  /** Where it really is. Writing there leaves a symlink to it in place. */
  place: string;
  entry: FileEntry | typeof absent;
}

export async function readConfigFile(file: string): Promise<ConfigFile> {
  try {
    const place = realPathOf(file);
    const entry = await readEntry(place);
    if (entry.kind === 'folder') throw notAFile(file, true);
    return { place, entry };
  } catch (error) {
    throw toFailure(error, file);
  }
}

/** Its text, empty if it is missing, and the way back to bytes with the same mark and encoding. */
export function openConfigText({ entry }: ConfigFile): {
  text: string;
  encode: (text: string) => Buffer;
} {
  const bytes = entry.kind === 'file' ? entry.bytes : Buffer.alloc(0);
  const codec = codecFor(bytes);
  const text = codec.decoder().write(bytes);
  return {
    text,
    encode(edited) {
      if (codec.encode(text).equals(bytes)) return codec.encode(edited);
      throw new Failure('encoding', 'it is not valid UTF-8, so an edit would damage it.');
    },
  };
}

/**
 * Replaces the file atomically, or deletes it if there are no bytes. It keeps its mode and owner,
 * and is left alone if it has changed since it was read.
 */
export async function replaceConfigFile(
  { place, entry: before }: ConfigFile,
  bytes: Buffer | undefined,
  modeIfNew?: number,
): Promise<void> {
  const permissions = before.kind === 'file' ? before : { mode: modeIfNew };
  if (((permissions.mode ?? 0o666) & 0o222) === 0)
    throw new Failure('read_only', `${place} is read-only, so it was left as it is.`);
  const after = bytes ? await fileEntry(bytes, permissions) : absent;
  try {
    mkdirSync(path.dirname(place), { recursive: true });
  } catch (error) {
    throw toFailure(error);
  }
  const failed = await applyChanges([{ path: place, before, after, stepId: '', operation: '' }], {
    tag: randomUUID().slice(0, 8),
    findHolders,
  });
  if (failed) throw failed.failure;
}
