import { hash } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Failure, toFailure } from '../../../platform/errors.ts';
import { realPathOf } from '../../../platform/paths.ts';
import { fileEntry } from '../../disk/entry.ts';
import { openConfigText, readConfigFile, replaceConfigFile } from '../../text/config-file.ts';
import { removeJsoncProperty, setJsoncProperty } from '../../text/edit-jsonc.ts';
import { serversKeyOf } from './syntax-tree.ts';

const backupsKept = 5;

/** Edits the file, through any symlink, and keeps a backup. Returns a function that takes it back. */
export async function rewriteManifest(
  manifest: string,
  edit: (text: string) => string,
  stateFolder: string,
): Promise<() => Promise<void>> {
  const file = await readConfigFile(manifest);
  const { filePath, entry: before } = file;
  let bytes: Buffer;
  try {
    const { text, encode } = openConfigText(file);
    bytes = encode(edit(text));
  } catch (error) {
    const { code, message } = toFailure(error);
    throw new Failure(code, `${manifest} was not changed: ${message}`);
  }
  const earlier = before.kind === 'file' ? before : undefined;
  if (earlier) await backUp(filePath, earlier.bytes, stateFolder);
  await replaceConfigFile(file, bytes);
  const entry = await fileEntry(bytes, earlier ?? {});
  return () => replaceConfigFile({ filePath, entry }, earlier?.bytes);
}

/** Switching on takes out exactly what switching off put in. */
export function setSwitch(text: string, name: string, enabled: boolean): string {
  const flag = (key: string): string[] => [serversKeyOf(text), name, key];
  if (!enabled) return setJsoncProperty(text, flag('disabled'), true);
  return removeJsoncProperty(removeJsoncProperty(text, flag('disabled')), flag('enabled'));
}

/** Removes the entry if there is no definition. */
export function setEntry(text: string, name: string, definition: unknown): string {
  const keys = [serversKeyOf(text), name];
  return definition ? setJsoncProperty(text, keys, definition) : removeJsoncProperty(text, keys);
}

/** They may hold the token of an entry that was removed. */
export function removeBackups(manifest: string, stateFolder: string): Promise<void> {
  return rm(backupFolder(realPathOf(manifest), stateFolder), { recursive: true, force: true });
}

function backupFolder(file: string, stateFolder: string): string {
  return path.join(stateFolder, 'manifest-backups', hash('sha256', file).slice(0, 16));
}

/** Backups are numbered, not dated: a clock that was set back must not cost the newest. */
async function backUp(file: string, bytes: Buffer, stateFolder: string): Promise<void> {
  const folder = backupFolder(file, stateFolder);
  await mkdir(folder, { recursive: true });
  const older = (await readdir(folder)).filter((name) => /^\d{6}\.json$/.test(name)).toSorted();
  const number = Number.parseInt(older.at(-1) ?? '0', 10) + 1;
  const backup = path.join(folder, `${String(number).padStart(6, '0')}.json`);
  await writeFile(backup, bytes, { mode: 0o600, flush: true });
  for (const name of older.slice(0, 1 - backupsKept)) await rm(path.join(folder, name));
}
