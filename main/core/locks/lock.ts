import path from 'node:path';
import type { Caller } from '../access/caller.ts';
import { isInside, shownPath } from '../access/paths.ts';
import { Failure } from '../failure.ts';
import { parseGlob } from '../search/glob.ts';

export interface LockWish {
  name: string;
  holder: Caller;
  note: string | null;
  /** Makes it binding: globs from `folder`, where other connections' file tools cannot write. */
  binding?: { folder: string; paths: string[] } | undefined;
}

export interface Lock extends LockWish {
  token: string;
  acquiredAt: number;
}

/** Returns a test for the places that a lock binds. A glob that names a folder binds all in it. */
export function bindingTest({ binding }: LockWish): (place: string) => boolean {
  if (!binding) return () => false;
  const { folder, paths } = binding;
  // A negated glob leaves out what it names and all that is in it, in one pass over the path.
  const negated = paths.map((source) => {
    if (!source.startsWith('!') && !isInside(folder, path.normalize(source)))
      return parseGlob(`!${source}`);
    throw new Failure(
      'invalid_arguments',
      `paths: "${source}" must be a glob relative to ${folder}, without "!".`,
    );
  });
  return (place) =>
    isInside(folder, place) &&
    !negated.every((glob) => glob.matches('.') && glob.matches(shownPath(folder, place)));
}

export function describeHolder({ name, holder, note, acquiredAt }: Lock): string {
  const seconds = Math.round((Date.now() - acquiredAt) / 1000);
  const remark = note ? `, with the note "${note}"` : '';
  return `"${name}" has been held for ${seconds} s by ${holder.client} (pid ${holder.pid})${remark}`;
}
