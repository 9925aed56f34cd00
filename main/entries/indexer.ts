// The entry of a process that is sent lists of files, and answers with their signatures.
import { closeSync, fstatSync, readFileSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { maxChangeBytes } from '../core/disk/entry.ts';
import { openNoFollow } from '../core/disk/open-no-follow.ts';
import type { Signatures } from '../core/files/search/content-index.ts';
import { signatureOf } from '../core/files/search/trigrams.ts';

function signatureAt(filePath: string): Uint8Array | undefined {
  try {
    using cleanUp = new DisposableStack();
    const descriptor = cleanUp.adopt(openNoFollow(filePath), closeSync);
    const stats = fstatSync(descriptor);
    // Through a second name, it could change without an event.
    const isPlain = stats.isFile() && stats.nlink === 1 && stats.size <= maxChangeBytes;
    return isPlain ? signatureOf(readFileSync(descriptor)) : undefined;
  } catch {
    return undefined;
  }
}

setPriority(constants.priority.PRIORITY_LOW);
process.on('message', (paths: string[]) => {
  const all = paths.map((each) => signatureAt(each) ?? new Uint8Array());
  process.send?.({
    bytes: Buffer.concat(all),
    sizes: all.map(({ length }) => length),
  } satisfies Signatures);
});
