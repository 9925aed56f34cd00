import { isUtf8 } from 'node:buffer';
import { assertSizeWithin, Failure } from '../../../platform/errors.ts';
import { countNewlines, isAscii } from '../../../platform/strings.ts';
import { fileEntry, maxChangeBytes, type DiskEntry, type FileEntry } from '../../disk/entry.ts';
import { notAFile } from '../../disk/read-file.ts';
import { codecFor, type Codec } from '../../text/codec.ts';
import { openForEdit, wrongEncoding } from '../../text/editable-text.ts';
import { withLineEndings, type LineEnding } from '../../text/line-endings.ts';
import { replaceText, type Replacement } from '../../text/replace.ts';
import type { Draft } from './draft.ts';

/** Enough of a file to tell its line endings by. */
const sampleBytes = 256 * 1024;

export interface Written {
  sha256: string;
  /** The number of newlines. */
  count: number;
  bytes: number;
}

export interface TextOptions {
  encoding?: string | undefined;
  line_endings?: LineEnding | undefined;
}

/** A file keeps its encoding, byte order mark and line endings, unless the options name others. */
export async function writeText(
  draft: Draft,
  filePath: string,
  content: string,
  options: TextOptions,
): Promise<Written> {
  const { codec, text } = adapt(content, (await fileOrNone(draft, filePath))?.bytes, options);
  const written = await putText(draft, filePath, text, codec.encode(text));
  draft.seen.noteWritten(filePath, written.sha256);
  return written;
}

/** The bytes that are there stay as they are. */
export async function appendText(
  draft: Draft,
  filePath: string,
  content: string,
  options: TextOptions,
): Promise<Omit<Written, 'count'>> {
  const before = (await fileOrNone(draft, filePath))?.bytes ?? Buffer.alloc(0);
  const { codec, text } = adapt(content, before, options);
  const bomLength = before.length > 0 ? codec.encode('').length : 0;
  return writeBytes(
    draft,
    filePath,
    Buffer.concat([before, codec.encode(text).subarray(bomLength)]),
  );
}

function adapt(
  content: string,
  existing: Buffer | undefined,
  options: TextOptions,
): { codec: Codec; text: string } {
  const codec = codecFor(existing, options.encoding);
  const isGuess = options.encoding === undefined && !codec.hasBom;
  if (existing && isGuess && !isAscii(content) && !isUtf8(existing)) throw wrongEncoding(codec);
  const sample = existing ? codec.decode(codec.withoutBom(existing).subarray(0, sampleBytes)) : '';
  const bare = codec.hasBom ? content.replace(/^\uFEFF/, '') : content;
  return { codec, text: withLineEndings(bare, sample, options.line_endings) };
}

export async function writeBytes(
  draft: Draft,
  filePath: string,
  bytes: Buffer,
): Promise<Omit<Written, 'count'>> {
  assertSizeWithin(maxChangeBytes, bytes.length, `The new ${draft.guard.display(filePath)}`);
  const before = await fileOrNone(draft, filePath);
  const entry = await fileEntry(bytes, before ?? {});
  await draft.put(filePath, entry);
  draft.seen.noteEdited(filePath, before?.sha256, entry.sha256);
  return { sha256: entry.sha256, bytes: bytes.length };
}

export async function replaceInFile(
  draft: Draft,
  filePath: string,
  replacement: Replacement,
  encoding: string | undefined,
): Promise<Written & { replacements: number }> {
  const file = await draft.fileToChange(filePath);
  assertSizeWithin(maxChangeBytes, file.bytes.length, draft.guard.display(filePath));
  const given = replacement.regex ? undefined : replacement.pattern + replacement.replacement;
  const editable = openForEdit(file.bytes, codecFor(file.bytes, encoding), given);
  const { edited, replacements } = await replaceText(editable, replacement);
  if (replacements === 0)
    return { sha256: file.sha256, count: countNewlines(edited), bytes: file.size, replacements };
  return { ...(await putText(draft, filePath, edited, editable.toBytes(edited))), replacements };
}

/** Throws if the file has changed since this connection last read it. */
export function assertNotStale(draft: Draft, filePath: string, current: DiskEntry): void {
  const seen = draft.seen.hashOf(filePath);
  if (seen === undefined || current.kind !== 'file' || current.sha256 === seen) return;
  const text = `${draft.guard.display(filePath)} has changed since this connection read it. Read it again.`;
  throw new Failure('hash_mismatch', text);
}

/** Before a file is overwritten or deleted: it must have the given hash, or else have been read. */
export async function assertKnown(
  draft: Draft,
  filePath: string,
  expected: string | undefined,
): Promise<void> {
  const name = draft.guard.display(filePath);
  const current = await draft.entryToChange(filePath);
  const actual = current.kind === 'file' ? current.sha256 : undefined;
  if (actual === expected) return;
  if (expected === undefined) {
    if (draft.seen.hashOf(filePath)) return assertNotStale(draft, filePath, current);
    throw new Failure('exists', `${name} exists. Read it first, or pass its expected_sha256.`);
  }
  const found = actual ? `its sha256 is now ${actual}` : 'there is no such file';
  throw new Failure('hash_mismatch', `${name} is not as expected: ${found}. Read it again.`);
}

async function putText(
  draft: Draft,
  filePath: string,
  text: string,
  encoded: Buffer,
): Promise<Written> {
  const { sha256, bytes } = await writeBytes(draft, filePath, encoded);
  return { sha256, count: countNewlines(text), bytes };
}

async function fileOrNone(draft: Draft, filePath: string): Promise<FileEntry | undefined> {
  const current = await draft.entryToChange(filePath);
  if (current.kind === 'folder') throw notAFile(filePath, true);
  return current.kind === 'file' ? current : undefined;
}
