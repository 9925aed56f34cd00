import { Failure } from '../failure.ts';
import { codecFor } from '../text/codec.ts';
import { openForEdit } from '../text/editable-text.ts';
import { countNewlines } from '../text/newlines.ts';
import { type Replacement, replaceText } from '../text/replace.ts';
import type { Draft } from './draft.ts';
import { type Entry, type FileEntry, fileEntry, maxChangeBytes, refuseOver } from './entry.ts';
import { notAFile } from './read-file.ts';

export interface Written {
  sha256: string;
  /** Newlines. */
  count: number;
  bytes: number;
}

/** The content is written as given. A file that had a byte order mark keeps it, and its encoding. */
export async function writeText(
  draft: Draft,
  place: string,
  content: string,
  encoding: string | undefined,
): Promise<Written> {
  const file = await fileOrNone(draft, place);
  const codec = codecFor(file?.bytes, encoding);
  const text = codec.hasMark ? content.replace(/^\uFEFF/, '') : content;
  return putText(draft, place, text, codec.encode(text));
}

/** The bytes that are there stay as they are, and the content takes their encoding. */
export async function appendText(
  draft: Draft,
  place: string,
  content: string,
  encoding: string | undefined,
): Promise<Omit<Written, 'count'>> {
  const before = (await fileOrNone(draft, place))?.bytes ?? Buffer.alloc(0);
  const codec = codecFor(before, encoding);
  const markLength = before.length > 0 ? codec.encode('').length : 0;
  return writeBytes(
    draft,
    place,
    Buffer.concat([before, codec.encode(content).subarray(markLength)]),
  );
}

export async function writeBytes(
  draft: Draft,
  place: string,
  bytes: Buffer,
): Promise<Omit<Written, 'count'>> {
  refuseOver(maxChangeBytes, bytes.length, `The new ${draft.gate.show(place)}`);
  const entry = await fileEntry(bytes, (await fileOrNone(draft, place)) ?? {});
  await draft.put(place, entry);
  return { sha256: entry.sha256, bytes: bytes.length };
}

export async function replaceInFile(
  draft: Draft,
  place: string,
  replacement: Replacement,
  encoding: string | undefined,
): Promise<Written & { replacements: number }> {
  const file = await draft.fileToChange(place);
  refuseOver(maxChangeBytes, file.bytes.length, draft.gate.show(place));
  const given = replacement.pattern + replacement.replacement;
  const editable = openForEdit(file.bytes, codecFor(file.bytes, encoding), given);
  const { edited, replacements } = await replaceText(editable, replacement);
  return { ...(await putText(draft, place, edited, editable.toBytes(edited))), replacements };
}

/** `expected` is the hash that the agent last saw; none means that it saw no file. */
export function expectHash(name: string, current: Entry, expected: string | undefined): void {
  const actual = current.kind === 'file' ? current.sha256 : undefined;
  if (actual === expected) return;
  if (expected === undefined) {
    throw new Failure(
      'exists',
      `${name} exists. Read it, then pass its sha256 as expected_sha256.`,
    );
  }
  const found = actual ? `its sha256 is now ${actual}` : 'there is no such file';
  throw new Failure('hash_mismatch', `${name} is not as expected: ${found}. Read it again.`);
}

async function putText(
  draft: Draft,
  place: string,
  text: string,
  encoded: Buffer,
): Promise<Written> {
  const { sha256, bytes } = await writeBytes(draft, place, encoded);
  return { sha256, count: countNewlines(text), bytes };
}

async function fileOrNone(draft: Draft, place: string): Promise<FileEntry | undefined> {
  const current = await draft.entryToChange(place);
  if (current.kind === 'folder') throw notAFile(place, true);
  return current.kind === 'file' ? current : undefined;
}
