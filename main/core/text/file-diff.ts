import path from 'node:path';
import { modeOf, type DiskEntry, type FileVersion } from '../disk/entry.ts';
import { codecFor } from './codec.ts';
import { openAsBytes, type EditableText } from './editable-text.ts';
import { diffTexts } from './unified-diff.ts';

export type LoadBytes = (file: FileVersion) => Buffer;

/** One file's diff for reading: the two lines that name it, then hunks or sentences. */
export function fileDiff(
  name: string,
  before: DiskEntry,
  after: DiskEntry,
  load: LoadBytes,
  maxChars?: number,
): string {
  const label = (side: string, { kind }: DiskEntry): string => {
    if (kind === 'absent') return '/dev/null';
    const shown = path.isAbsolute(name) ? name : `${side}/${name}`;
    // Quoted as git does it, or a name with a line break could pose as a hunk.
    return /\p{Cc}/u.test(shown) ? JSON.stringify(shown) : shown;
  };
  const [oldBytes, newBytes] = [before, after].map((entry) =>
    entry.kind === 'file' ? load(entry) : Buffer.alloc(0),
  );
  const isComparable =
    before.kind !== 'unsaved' && after.kind !== 'unsaved' && oldBytes && newBytes;
  const body = isComparable ? diffBytes(oldBytes, newBytes, maxChars) : '';
  const notes = describeKinds(before, after).map((note) => `${note}\n`);
  return `--- ${label('a', before)}\n+++ ${label('b', after)}\n${notes.join('')}${body}`;
}

function describeKinds(before: DiskEntry, after: DiskEntry): string[] {
  const [oldMode, newMode] = [modeOf(before), modeOf(after)];
  if (before.kind === after.kind && oldMode !== undefined)
    return newMode === undefined || newMode === oldMode
      ? []
      : [`The mode changed from ${oldMode.toString(8)} to ${newMode.toString(8)}.`];
  const [was, is] = [before, after].map(describeKind);
  return [...(was ? [`It was ${was}.`] : []), ...(is ? [`It became ${is}.`] : [])];
}

function describeKind(entry: DiskEntry): string | undefined {
  if (entry.kind === 'symlink') return `a symlink to ${JSON.stringify(entry.target)}`;
  if (entry.kind === 'unsaved') return `a file that was not saved, because ${entry.reason}`;
  if (entry.kind === 'folder')
    return entry.isExcluded ? 'a folder whose files are not saved' : 'a folder';
  if (entry.kind === 'file') return entry.size === 0 ? 'an empty file' : undefined;
  return entry.kind === 'repository' ? 'a git repository' : undefined;
}

function diffBytes(oldBytes: Buffer, newBytes: Buffer, maxChars: number | undefined): string {
  if (oldBytes.equals(newBytes)) return '';
  const isUtf8 = codecFor(oldBytes).isUtf8 && codecFor(newBytes).isUtf8;
  const open = (bytes: Buffer): Pick<EditableText, 'text' | 'toUnicode'> => {
    const codec = codecFor(bytes);
    return isUtf8
      ? openAsBytes(bytes, codec)
      : { text: codec.decode(codec.withoutBom(bytes)), toUnicode: String };
  };
  const [{ text: oldText }, { text: newText, toUnicode }] = [open(oldBytes), open(newBytes)];
  if (oldText.includes('\0') || newText.includes('\0')) return 'Binary content differs.\n';
  if (oldText === newText) return 'Only the encoding or the byte order mark changed.\n';

  // Lines that differ only in their endings would look the same in red and in green.
  const [oldEndings, newEndings] = [describeEndings(oldText), describeEndings(newText)];
  if (!oldEndings || !newEndings || (oldEndings === newEndings && oldEndings !== 'mixed'))
    return toUnicode(diffTexts(oldText, newText, maxChars));
  const hunks = diffTexts(
    oldText.replaceAll('\r\n', '\n'),
    newText.replaceAll('\r\n', '\n'),
    maxChars,
  );
  const change = oldEndings === newEndings ? '' : `, from ${oldEndings} to ${newEndings}`;
  if (!hunks) return `Only the line endings changed${change}.\n`;
  return (change && `The line endings changed too${change}.\n`) + toUnicode(hunks);
}

function describeEndings(text: string): 'LF' | 'CRLF' | 'mixed' | undefined {
  if (!text.includes('\r\n')) return text.includes('\n') ? 'LF' : undefined;
  return /(?<!\r)\n/.test(text) ? 'mixed' : 'CRLF';
}
