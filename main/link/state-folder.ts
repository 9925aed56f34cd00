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
import { readJsonIfWhole } from '../base/read-json.ts';
import { withHome } from '../base/with-home.ts';

export function findStateFolder(): string {
  return absoluteFolder(process.env['DECKHAND_HOME'] || '~/.deckhand');
}

/** Makes the folder, for its owner alone, and returns its real path. */
export function prepareStateFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  return realpathSync.native(folder);
}

export function absoluteFolder(folder: string): string {
  return path.resolve(withHome(folder));
}

/** Notes are hints that the host rewrites at each start: one that cannot be read counts as none. */
export function readNote(stateFolder: string, name: string): unknown {
  return readJsonIfWhole(path.join(stateFolder, name));
}

export function writeNote(stateFolder: string, name: string, note: object): void {
  const file = path.join(stateFolder, name);
  const text = JSON.stringify(note);
  try {
    writeFileSync(`${file}.new`, text, { mode: 0o600 });
    renameSync(`${file}.new`, file);
  } catch (error) {
    rmSync(`${file}.new`, { force: true });
    if (!existsSync(file)) throw error;
    // A full disk still has the old note's block. JSON allows spaces in place of its tail.
    writeFileSync(file, text.padEnd(statSync(file).size), { flag: 'r+' });
  }
}
