import {
  chmodSync,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { absolutePath } from '../platform/home-path.ts';
import { tryReadJson } from '../platform/json.ts';

export function findStateFolder(): string {
  return absolutePath(process.env['DECKHAND_HOME'] || '~/.deckhand');
}

/** Makes the folder, for its owner alone, and returns its real path. */
export function prepareStateFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  return realpathSync.native(folder);
}

/** The host rewrites these files at each start, so an unreadable one counts as missing. */
export function readStateFile(stateFolder: string, name: string): unknown {
  return tryReadJson(path.join(stateFolder, name));
}

export function writeStateFile(stateFolder: string, name: string, content: object): void {
  const file = path.join(stateFolder, name);
  const text = JSON.stringify(content);
  try {
    writeFileSync(`${file}.new`, text, { mode: 0o600 });
    renameSync(`${file}.new`, file);
  } catch (error) {
    rmSync(`${file}.new`, { force: true });
    if (!existsSync(file)) throw error;
    // On a full disk, overwrite the old file in place, padded with spaces.
    writeFileSync(file, text.padEnd(statSync(file).size), { flag: 'r+' });
  }
}
