import {
  closeSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  openSync,
  writeFile,
  writeFileSync,
} from 'node:fs';
import { promisify } from 'node:util';
import { errorCode } from '../../platform/errors.ts';
import type { Permissions } from './entry.ts';
import { smallFileBytes } from './read-file.ts';

const writeFileAsync = promisify(writeFile);

/** Creates a file that must not exist yet. The caller syncs and closes the descriptor. */
export async function writeNewFile(
  name: string,
  parts: Buffer[],
  { mode, uid, gid }: Permissions,
): Promise<number> {
  const descriptor = openSync(name, 'wx', mode === undefined ? 0o666 : 0o600);
  try {
    for (const bytes of parts) {
      if (bytes.length <= smallFileBytes) writeFileSync(descriptor, bytes);
      else await writeFileAsync(descriptor, bytes);
    }
    if (uid !== undefined && gid !== undefined) keepOwner(descriptor, uid, gid);
    // After the owner, because changing that clears the set-id bits.
    if (mode !== undefined) fchmodSync(descriptor, mode);
    return descriptor;
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}

function keepOwner(descriptor: number, uid: number, gid: number): void {
  const made = fstatSync(descriptor);
  if (made.uid === uid && made.gid === gid) return;
  try {
    // Only root may give a file away; anyone may pick among their own groups.
    fchownSync(descriptor, made.uid === 0 ? uid : -1, gid);
  } catch (error) {
    if (!['EPERM', 'EINVAL'].includes(errorCode(error) ?? '')) throw error;
  }
}
