import { readdirSync, realpathSync } from 'node:fs';
import { Failure } from '../../../platform/errors.ts';
import type { Change } from '../../disk/entry.ts';
import type { Batch } from './batch.ts';

/** True if the root is missing, unreadable or a bare mount point. Its files may come back as they were. */
export function isRootUnavailable(root: string, changes: Change[]): boolean {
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

export function rootUnavailable({ facts }: Batch): Failure {
  return new Failure(
    'outcome_unknown',
    `${facts.root} became unavailable during this batch. When it returns, Deckhand rolls the batch back; then send it again.`,
  );
}
