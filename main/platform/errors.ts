import { mebibyte } from './units.ts';

/** An error for an agent or a person to read: a sentence with the cause, and a code to act on. */
export class Failure extends Error {
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

type Cause = [code: string, cause: string];

const stateDiskFull: Cause = ['disk_full', "the disk that holds Deckhand's state folder is full"];
const storeDamaged: Cause = ['store_damaged', "Deckhand's database is damaged; restart Deckhand"];

const knownCauses: Record<string, Cause> = {
  ENOENT: ['not_found', 'it does not exist'],
  ENOTDIR: ['not_found', 'a part of its path is a file, not a folder'],
  EEXIST: ['exists', 'it already exists'],
  ENOTEMPTY: ['not_empty', 'the folder is not empty'],
  EISDIR: ['not_a_file', 'it is a folder'],
  ENXIO: ['not_a_file', 'it is not a regular file'],
  ELOOP: ['invalid_path', 'it leads through a symlink that cannot be followed'],
  ENAMETOOLONG: ['invalid_path', 'the name is too long'],
  EACCES: ['permission_denied', 'the system denied permission'],
  EPERM: ['permission_denied', 'the system denied permission'],
  EROFS: ['read_only', 'its file system is read-only'],
  ENOSPC: ['disk_full', 'the disk is full'],
  EDQUOT: ['disk_full', 'the disk quota is used up'],
  SQLITE_FULL: stateDiskFull,
  SQLITE_IOERR_SHMSIZE: stateDiskFull,
  SQLITE_CORRUPT: storeDamaged,
  SQLITE_CORRUPT_INDEX: storeDamaged,
  SQLITE_NOTADB: storeDamaged,
  SQLITE_IOERR_SHORT_READ: storeDamaged,
};

/** Translates a system error into a `Failure`. `subject` is what was being worked on. */
export function toFailure(error: unknown, subject?: string): Failure {
  if (error instanceof Failure) return error;
  const { message = String(error), path } = (error ?? {}) as Partial<NodeJS.ErrnoException>;
  const [code, cause] = knownCauses[errorCode(error) ?? ''] ?? ['failed', message];
  const name = subject ?? path;
  const sentence = name ? `Cannot use ${name}: ${cause}.` : `The call failed: ${cause}.`;
  return new Failure(code, sentence, { cause: error });
}

export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

export function isMissing(error: unknown): boolean {
  const code = errorCode(error);
  return code === 'ENOENT' || code === 'ENOTDIR';
}

export function assertSizeWithin(limit: number, size: number, subject: string): void {
  if (size <= limit) return;
  const text = `${subject} comes to ${size} bytes, over the limit of ${limit / mebibyte} MiB.`;
  throw new Failure('too_large', text);
}
