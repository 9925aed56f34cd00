import {
  existsSync,
  globSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';

/** Moves damaged files out of use, with a note of the cause. Nothing is deleted. */
export function quarantine(stateFolder: string, names: string[], cause: string): void {
  const folder = mkdtempSync(path.join(stateFolder, 'damaged-'));
  writeFileSync(path.join(folder, 'cause.txt'), cause);
  for (const name of names) {
    const file = path.join(stateFolder, name);
    if (existsSync(file)) renameSync(file, path.join(folder, name));
  }
}

/** Damage is reported until the user deletes what was kept. */
export function listDamage(stateFolder: string): string[] {
  return globSync('damaged-*/cause.txt', { cwd: stateFolder }).map((name) => {
    const note = path.join(stateFolder, name);
    return `${readFileSync(note, 'utf8')} It is kept in ${path.dirname(note)}; delete that folder to clear this notice.`;
  });
}
