import path from 'node:path';
import { Failure } from '../../platform/errors.ts';
import { displayPath, isInside } from '../../platform/paths.ts';
import { parseGlob } from '../text/glob.ts';
import type { Caller } from './caller.ts';

export interface LockRequest {
  name: string;
  holder: Caller;
  note: string | null;
  /** Globs, relative to `folder`, that other connections' file tools may not write to. */
  binding?: { folder: string; paths: string[] } | undefined;
}

export interface Lock extends LockRequest {
  token: string;
  acquiredAt: number;
}

/** Tests whether the lock covers a path. A glob that names a folder covers all that is in it. */
export function bindingTest({ binding }: LockRequest): (filePath: string) => boolean {
  if (!binding) return () => false;
  const { folder, paths } = binding;
  // A negated glob already excludes a folder's contents, so negate each one and invert the result.
  const negated = paths.map((source) => {
    if (!source.startsWith('!') && !isInside(folder, path.normalize(source)))
      return parseGlob(`!${source}`);
    throw new Failure(
      'invalid_arguments',
      `paths: "${source}" must be a glob relative to ${folder}, without "!".`,
    );
  });
  return (filePath) =>
    isInside(folder, filePath) &&
    !negated.every((glob) => glob.matches('.') && glob.matches(displayPath(folder, filePath)));
}

export function describeHolder({ name, holder, note, acquiredAt }: Lock): string {
  const seconds = Math.round((Date.now() - acquiredAt) / 1000);
  const remark = note ? `, with the note "${note}"` : '';
  return `"${name}" has been held for ${seconds} s by ${holder.client} (pid ${holder.pid})${remark}`;
}
