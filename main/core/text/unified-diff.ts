import path from 'node:path';
import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import { countNewlines } from '../../platform/strings.ts';
import { mebibyte } from '../../platform/units.ts';
import type { DiskEntry } from '../disk/entry.ts';
import { codecFor } from './codec.ts';
import { openAsBytes, type EditableText } from './editable-text.ts';

/** One file's unified diff, under the two lines that name it. */
export function fileDiff(name: string, before: DiskEntry, after: DiskEntry): string {
  const label = (side: string, { kind }: DiskEntry): string => {
    if (kind !== 'file') return '/dev/null';
    const shown = path.isAbsolute(name) ? name : `${side}/${name}`;
    // Quoted as git does it, or a name with a line break could pose as a hunk.
    return /\p{Cc}/u.test(shown) ? JSON.stringify(shown) : shown;
  };
  return `--- ${label('a', before)}\n+++ ${label('b', after)}\n${unifiedDiff(before, after)}`;
}

const contextLines = 3;
const maxDiffedChars = mebibyte;
const diffTimeoutMs = 40;
const blockChars = 4096;

/** The hunks that take one version of a file to another, or a line that says why there are none. */
function unifiedDiff(before: DiskEntry, after: DiskEntry): string {
  const { oldText, newText, toUnicode } = textsOf(before, after);
  if (oldText.includes('\0') || newText.includes('\0')) return 'Binary content differs.\n';
  return toUnicode(diffTexts(oldText, newText));
}

export function diffTexts(oldText: string, newText: string): string {
  // Most edits touch little of a large file, and the library would first split all of it.
  const start = sameStart(oldText, newText);
  const end = sameEnd(oldText.slice(start), newText.slice(start));
  const [oldPart = '', newPart = ''] = [oldText, newText].map((text) =>
    text.slice(start, text.length - end),
  );
  const options = { context: contextLines, timeout: diffTimeoutMs };
  const patch =
    oldPart.length + newPart.length <= maxDiffedChars &&
    structuredPatch('', '', oldPart, newPart, undefined, undefined, options);
  const offset = countNewlines(oldText.slice(0, start));
  if (!patch) {
    return `Too much differs to show: ${countNewlines(oldPart)} lines from line ${offset + 1} become ${countNewlines(newPart)}.\n`;
  }
  for (const hunk of patch.hunks) {
    hunk.oldStart += offset;
    hunk.newStart += offset;
  }
  return formatPatch(patch, OMIT_HEADERS);
}

function textsOf(
  before: DiskEntry,
  after: DiskEntry,
): { oldText: string; newText: string; toUnicode: EditableText['toUnicode'] } {
  const sides = [before, after].map((entry) =>
    entry.kind === 'file' ? entry.bytes : Buffer.alloc(0),
  );
  const isUtf8 = sides.every((bytes) => codecFor(bytes).isUtf8);
  const [oldSide, newSide] = sides.map((bytes) => {
    const codec = codecFor(bytes);
    return isUtf8
      ? openAsBytes(bytes, codec)
      : { text: codec.decode(codec.withoutBom(bytes)), toUnicode: String };
  });
  return {
    oldText: oldSide?.text ?? '',
    newText: newSide?.text ?? '',
    toUnicode: newSide?.toUnicode ?? String,
  };
}

/** How much of the start can be left out: whole lines that are the same, less the context. */
function sameStart(left: string, right: string): number {
  let same = 0;
  const block = (text: string): string => text.slice(same, same + blockChars);
  while (same + blockChars < left.length && block(left) === block(right)) same += blockChars;
  for (let line = 0; line <= contextLines && same > 0; line += 1) {
    same = left.slice(0, same - 1).lastIndexOf('\n') + 1;
  }
  return same;
}

function sameEnd(left: string, right: string): number {
  let same = 0;
  const block = (text: string): string =>
    text.slice(text.length - same - blockChars, text.length - same);
  const shorter = Math.min(left.length, right.length);
  while (same + blockChars < shorter && block(left) === block(right)) same += blockChars;
  for (let line = 0; line <= contextLines && same > 0; line += 1) {
    const newline = left.indexOf('\n', left.length - same);
    same = newline === -1 ? 0 : left.length - newline - 1;
  }
  return same;
}
