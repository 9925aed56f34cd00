import { readdirSync, realpathSync } from 'node:fs';
import { Failure } from '../failure.ts';
import type { Change, Version } from '../files/entry.ts';
import type { Batch } from './batch.ts';

/** True if the root is missing, unreadable or a bare mount point. Its files may come back as they were. */
export function isRootAway(root: string, changes: Change<Version>[]): boolean {
  try {
    if (realpathSync.native(root) !== root) return true;
    const mustHoldFiles = changes.some(
      ({ before, after }) => before.kind === 'file' && after.kind === 'file',
    );
    return readdirSync(root).length === 0 && mustHoldFiles;
  } catch {
    return true;
  }
}

export function rootAway({ facts }: Batch): Failure {
  return new Failure(
    'outcome_unknown',
    `${facts.root} went away while this batch was applied. Once it is back, Deckhand takes the batch back, and it can be sent again.`,
  );
}
