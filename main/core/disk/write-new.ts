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
import { writeXattrs } from './xattrs.ts';

const writeFileAsync = promisify(writeFile);

/** Creates a file that must not exist yet. The caller syncs and closes the descriptor. */
export async function writeNewFile(
  name: string,
  bytes: Buffer,
  permissions: Permissions,
): Promise<number> {
  const descriptor = openSync(name, 'wx', permissions.mode === undefined ? 0o666 : 0o600);
  try {
    if (bytes.length <= smallFileBytes) writeFileSync(descriptor, bytes);
    else await writeFileAsync(descriptor, bytes);
    setPermissions(descriptor, permissions);
    return descriptor;
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}

function setPermissions(descriptor: number, { mode, uid, gid, xattrs }: Permissions): void {
  const hasGroup = uid === undefined || gid === undefined || setOwner(descriptor, uid, gid);
  if (mode === undefined) return;
  const hasAcl = (uid === undefined && !xattrs) || writeXattrs(descriptor, xattrs);
  // Last, because a new owner clears the set-id bits. Without its group or its ACL, the group's
  // bits would let others in, so they are cut to what everyone has.
  fchmodSync(descriptor, hasGroup && hasAcl ? mode : mode & (0o7707 | ((mode & 0o7) << 3)));
}

/** Returns whether the file now has that group. */
function setOwner(descriptor: number, uid: number, gid: number): boolean {
  const made = fstatSync(descriptor);
  if (made.uid === uid && made.gid === gid) return true;
  try {
    // Only root may give a file away; anyone may pick among their own groups.
    fchownSync(descriptor, process.getuid?.() === 0 ? uid : -1, gid);
    return true;
  } catch (error) {
    if (!['EPERM', 'EINVAL'].includes(errorCode(error) ?? '')) throw error;
    return made.gid === gid;
  }
}
