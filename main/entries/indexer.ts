// The entry of a process that is sent lists of files, and answers with their signatures.
import { closeSync, fstatSync, readFileSync, readSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { maxChangeBytes } from '../core/disk/entry.ts';
import { openNoFollow } from '../core/disk/open-no-follow.ts';
import type { Signatures } from '../core/files/search/content-index.ts';
import { isUtf16, signatureOf } from '../core/files/search/trigrams.ts';

const head = Buffer.alloc(4096);

function signatureAt(filePath: string): Uint8Array | undefined {
  try {
    using cleanUp = new DisposableStack();
    const descriptor = cleanUp.adopt(openNoFollow(filePath), closeSync);
    const stats = fstatSync(descriptor);
    // Through a second name, it could change without an event.
    if (!stats.isFile() || stats.nlink > 1) return undefined;
    const start = head.subarray(0, readSync(descriptor, head, 0, head.length, 0));
    if (isUtf16(start)) return undefined;
    // A search finds nothing in a binary file.
    if (start.includes(0)) return signatureOf(Buffer.alloc(0));
    return stats.size <= maxChangeBytes ? signatureOf(readFileSync(descriptor)) : undefined;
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
