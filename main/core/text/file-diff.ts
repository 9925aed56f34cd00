import path from 'node:path';
import type { Entry } from '../files/entry.ts';
import { unifiedDiff } from './unified-diff.ts';

/** One file's unified diff, under the two lines that name it. */
export function fileDiff(name: string, before: Entry, after: Entry): string {
  const label = (side: string, { kind }: Entry): string => {
    if (kind !== 'file') return '/dev/null';
    const shown = path.isAbsolute(name) ? name : `${side}/${name}`;
    // Quoted as git does it, or a name with a line break could pose as a hunk.
    return /\p{Cc}/u.test(shown) ? JSON.stringify(shown) : shown;
  };
  return `--- ${label('a', before)}\n+++ ${label('b', after)}\n${unifiedDiff(before, after)}`;
}
