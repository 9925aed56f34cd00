import { hash } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Failure, toFailure } from '../../../platform/errors.ts';
import { fileEntry } from '../../disk/entry.ts';
import { openConfigText, readConfigFile, replaceConfigFile } from '../../text/config-file.ts';
import { removeJsoncProperty, setJsoncProperty } from '../../text/edit-jsonc.ts';

const backupsKept = 5;

/** Switches an entry on the disk, through any symlink. Returns a function that takes it back. */
export async function rewriteManifest(
  manifest: string,
  { name, enabled }: { name: string; enabled: boolean },
  stateFolder: string,
): Promise<() => Promise<void>> {
  const file = await readConfigFile(manifest);
  const { filePath, entry: before } = file;
  if (before.kind !== 'file') throw new Failure('not_found', `${manifest} is gone.`);
  let bytes: Buffer;
  try {
    const { text, encode } = openConfigText(file);
    bytes = encode(setSwitch(text, name, enabled));
  } catch (error) {
    const { code, message } = toFailure(error);
    throw new Failure(code, `${manifest} was not switched: ${message}`);
  }
  await backUp(filePath, before.bytes, stateFolder);
  await replaceConfigFile(file, bytes);
  const entry = await fileEntry(bytes, before);
  return () => replaceConfigFile({ filePath, entry }, before.bytes);
}

/** Switching on takes out exactly what switching off put in. */
export function setSwitch(text: string, name: string, enabled: boolean): string {
  const flag = (key: string): string[] => ['mcpServers', name, key];
  if (!enabled) return setJsoncProperty(text, flag('disabled'), true);
  return removeJsoncProperty(removeJsoncProperty(text, flag('disabled')), flag('enabled'));
}

/** Backups are numbered, not dated: a clock that was set back must not cost the newest. */
async function backUp(file: string, bytes: Buffer, stateFolder: string): Promise<void> {
  const folder = path.join(stateFolder, 'manifest-backups', hash('sha256', file).slice(0, 16));
  await mkdir(folder, { recursive: true });
  const older = (await readdir(folder)).filter((name) => /^\d{6}\.json$/.test(name)).toSorted();
  const number = Number.parseInt(older.at(-1) ?? '0', 10) + 1;
  const backup = path.join(folder, `${String(number).padStart(6, '0')}.json`);
  await writeFile(backup, bytes, { mode: 0o600, flush: true });
  for (const name of older.slice(0, 1 - backupsKept)) await rm(path.join(folder, name));
}
