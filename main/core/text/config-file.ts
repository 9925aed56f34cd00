import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { Failure, toFailure } from '../../platform/errors.ts';
import { realPathOf } from '../../platform/paths.ts';
import { applyChanges } from '../disk/apply-changes.ts';
import { absent, fileEntry, type FileEntry } from '../disk/entry.ts';
import { loadedFile, readEntry } from '../disk/read-entry.ts';
import { codecFor } from './codec.ts';

/** A file that a person keeps, as it was when it was read. */
export interface ConfigFile {
  /** Where it really is. Writing there leaves a symlink to it in place. */
  filePath: string;
  entry: FileEntry | typeof absent;
}

export async function readConfigFile(file: string): Promise<ConfigFile> {
  try {
    const filePath = realPathOf(file);
    const entry = await readEntry(filePath);
    return { filePath, entry: entry.kind === 'absent' ? entry : loadedFile(file, entry) };
  } catch (error) {
    throw toFailure(error, file);
  }
}

/**
 * Decodes the file, which is empty if missing. `encode` restores its encoding and byte order mark.
 */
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
  { filePath, entry: before }: ConfigFile,
  bytes: Buffer | undefined,
  modeIfNew?: number,
): Promise<void> {
  const permissions = before.kind === 'file' ? before : { mode: modeIfNew };
  if (((permissions.mode ?? 0o666) & 0o222) === 0)
    throw new Failure('read_only', `${filePath} is read-only, so it was left as it is.`);
  const after = bytes ? await fileEntry(bytes, permissions) : absent;
  try {
    mkdirSync(path.dirname(filePath), { recursive: true });
  } catch (error) {
    throw toFailure(error);
  }
  const failed = await applyChanges([{ path: filePath, before, after }], {
    tag: randomUUID().slice(0, 8),
  });
  if (failed) throw failed.failure;
}
