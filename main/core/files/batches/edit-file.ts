import { assertSizeWithin, Failure } from '../../../platform/errors.ts';
import { countNewlines } from '../../../platform/strings.ts';
import { fileEntry, maxChangeBytes, type DiskEntry, type FileEntry } from '../../disk/entry.ts';
import { notAFile } from '../../disk/read-file.ts';
import { codecFor } from '../../text/codec.ts';
import { openForEdit } from '../../text/editable-text.ts';
import { replaceText, type Replacement } from '../../text/replace.ts';
import type { Draft } from './draft.ts';

export interface Written {
  sha256: string;
  /** The number of newlines. */
  count: number;
  bytes: number;
}

/** The content is written as given. A file that had a byte order mark keeps it, and its encoding. */
export async function writeText(
  draft: Draft,
  filePath: string,
  content: string,
  encoding: string | undefined,
): Promise<Written> {
  const file = await fileOrNone(draft, filePath);
  const codec = codecFor(file?.bytes, encoding);
  const text = codec.hasBom ? content.replace(/^\uFEFF/, '') : content;
  return putText(draft, filePath, text, codec.encode(text));
}

/** The bytes that are there stay as they are, and the content takes their encoding. */
export async function appendText(
  draft: Draft,
  filePath: string,
  content: string,
  encoding: string | undefined,
): Promise<Omit<Written, 'count'>> {
  const before = (await fileOrNone(draft, filePath))?.bytes ?? Buffer.alloc(0);
  const codec = codecFor(before, encoding);
  const bomLength = before.length > 0 ? codec.encode('').length : 0;
  return writeBytes(
    draft,
    filePath,
    Buffer.concat([before, codec.encode(content).subarray(bomLength)]),
  );
}

export async function writeBytes(
  draft: Draft,
  filePath: string,
  bytes: Buffer,
): Promise<Omit<Written, 'count'>> {
  assertSizeWithin(maxChangeBytes, bytes.length, `The new ${draft.guard.display(filePath)}`);
  const entry = await fileEntry(bytes, (await fileOrNone(draft, filePath)) ?? {});
  await draft.put(filePath, entry);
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
  const given = replacement.pattern + replacement.replacement;
  const editable = openForEdit(file.bytes, codecFor(file.bytes, encoding), given);
  const { edited, replacements } = await replaceText(editable, replacement);
  return { ...(await putText(draft, filePath, edited, editable.toBytes(edited))), replacements };
}

/** `expected` is the hash that the agent last saw; none means that it saw no file. */
export function assertHash(name: string, current: DiskEntry, expected: string | undefined): void {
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
