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

/** Whether both cannot be held at once: by their names, or because both may cover one file. */
export function conflicts(left: LockRequest, right: LockRequest): boolean {
  if (left.name === right.name) return true;
  if (left.holder.id === right.holder.id) return false;
  return extentsOf(left).some((one) =>
    extentsOf(right).some((other) => {
      if (!one.isPattern && bindingTest(right)(one.start)) return true;
      if (!other.isPattern && bindingTest(left)(other.start)) return true;
      const isNested = isInside(one.start, other.start) || isInside(other.start, one.start);
      return (
        isNested &&
        (one.extension.endsWith(other.extension) || other.extension.endsWith(one.extension))
      );
    }),
  );
}

/** Each glob's folders before its first wildcard, and the extension that it ends in. */
function extentsOf({
  binding,
}: LockRequest): { start: string; isPattern: boolean; extension: string }[] {
  return (binding?.paths ?? []).map((source) => {
    const fixed = source.replace(/[^/]*[*?[{].*/s, '');
    const start = path.resolve(path.join(binding?.folder ?? '', fixed));
    return {
      start,
      isPattern: fixed !== source,
      extension: /(?<!^|\/)\.\w+$/.exec(source)?.[0] ?? '',
    };
  });
}

export function describeHolder({ name, holder, note, acquiredAt }: Lock): string {
  const seconds = Math.round((Date.now() - acquiredAt) / 1000);
  const remark = note ? `, with the note "${note}"` : '';
  return `"${name}" has been held for ${seconds} s by ${holder.client} (pid ${holder.pid})${remark}`;
}
