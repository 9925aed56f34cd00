import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import path from 'node:path';

/** The shortest limit on a Unix socket's path is macOS's, at 104 bytes with the NUL. */
const maxSocketPathBytes = 100;

/** Where to listen for a private `folder`. `ownFolder` was made for this, and is the caller's to remove. */
export function chooseAddress(folder: string): { address: string; ownFolder?: string } {
  // Pipe names are shared by all users, so one that cannot be guessed cannot be taken first.
  if (process.platform === 'win32') {
    return { address: String.raw`\\.\pipe\deckhand-${randomBytes(24).toString('hex')}` };
  }
  const address = path.join(folder, 'host.sock');
  rmSync(address, { force: true });
  if (Buffer.byteLength(address) <= maxSocketPathBytes) return { address };
  const ownFolder = mkdtempSync('/tmp/deckhand-');
  return { address: path.join(ownFolder, 'host.sock'), ownFolder };
}
