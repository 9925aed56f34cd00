import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import type { Entry } from '../files/entry.ts';
import { mebibyte } from '../units.ts';
import { codecFor } from './codec.ts';
import { byteByByte, type EditableText } from './editable-text.ts';
import { countNewlines } from './newlines.ts';

const contextLines = 3;
const maxDiffedChars = mebibyte;
const diffLimitMs = 40;
const blockChars = 4096;

/** The hunks that take one version of a file to another, or a line that says why there are none. */
export function unifiedDiff(before: Entry, after: Entry): string {
  const { oldText, newText, read } = textsOf(before, after);
  if (oldText.includes('\0') || newText.includes('\0')) return 'Binary content differs.\n';
  return read(diffTexts(oldText, newText));
}

export function diffTexts(oldText: string, newText: string): string {
  // Most edits touch little of a large file, and the library would first split all of it.
  const start = sameStart(oldText, newText);
  const end = sameEnd(oldText.slice(start), newText.slice(start));
  const [oldPart = '', newPart = ''] = [oldText, newText].map((text) =>
    text.slice(start, text.length - end),
  );
  const options = { context: contextLines, timeout: diffLimitMs };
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
  before: Entry,
  after: Entry,
): { oldText: string; newText: string; read: EditableText['read'] } {
  const sides = [before, after].map((entry) =>
    entry.kind === 'file' ? entry.bytes : Buffer.alloc(0),
  );
  const isUtf8 = sides.every((bytes) => codecFor(bytes).isUtf8);
  const [oldSide, newSide] = sides.map((bytes) => {
    const codec = codecFor(bytes);
    return isUtf8
      ? byteByByte(bytes, codec)
      : { text: codec.decode(codec.withoutMark(bytes)), read: String };
  });
  return {
    oldText: oldSide?.text ?? '',
    newText: newSide?.text ?? '',
    read: newSide?.read ?? String,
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
