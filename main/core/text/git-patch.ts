import { deflateSync } from 'node:zlib';
import type { DiskEntry } from '../disk/entry.ts';
import { blobId } from '../disk/git-index.ts';
import type { LoadBytes } from './file-diff.ts';
import { diffTexts } from './unified-diff.ts';

const base85 =
  '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const bytesPerLine = 52;

interface Blob {
  mode: string;
  bytes: Buffer;
}

/** One path's patch as `git apply` takes it, with one character for each byte. Git has no folders. */
export function gitPatch(
  name: string,
  before: DiskEntry,
  after: DiskEntry,
  load: LoadBytes,
): string {
  const [from, to] = [blobOf(before, load), blobOf(after, load)];
  // Git cannot turn a file into a symlink in one step.
  const changesKind = from && to && before.kind !== after.kind;
  return changesKind
    ? patchOf(name, from, undefined) + patchOf(name, undefined, to)
    : patchOf(name, from, to);
}

function blobOf(entry: DiskEntry, load: LoadBytes): Blob | undefined {
  if (entry.kind === 'symlink') return { mode: '120000', bytes: Buffer.from(entry.target) };
  if (entry.kind !== 'file') return undefined;
  return { mode: (entry.mode ?? 0) & 0o100 ? '100755' : '100644', bytes: load(entry) };
}

function patchOf(name: string, from: Blob | undefined, to: Blob | undefined): string {
  const [oldName, newName] = [quoteName(`a/${name}`), quoteName(`b/${name}`)];
  const [oldBytes, newBytes] = [from?.bytes ?? Buffer.alloc(0), to?.bytes ?? Buffer.alloc(0)];
  const isSame = oldBytes.equals(newBytes);
  if (isSame && from?.mode === to?.mode) return '';

  const lines = [`diff --git ${oldName} ${newName}`];
  if (!from) lines.push(`new file mode ${to?.mode}`);
  else if (!to) lines.push(`deleted file mode ${from.mode}`);
  else if (from.mode !== to.mode) lines.push(`old mode ${from.mode}`, `new mode ${to.mode}`);
  if (isSame) return `${lines.join('\n')}\n`;

  lines.push(
    `index ${blobId(from?.bytes)}..${blobId(to?.bytes)}${from?.mode === to?.mode ? ` ${to?.mode}` : ''}`,
  );
  if (oldBytes.includes(0) || newBytes.includes(0))
    return `${lines.join('\n')}\nGIT binary patch\n${literal(newBytes)}${literal(oldBytes)}`;
  const tab = name.includes(' ') ? '\t' : '';
  lines.push(
    `--- ${from ? oldName + tab : '/dev/null'}`,
    `+++ ${to ? newName + tab : '/dev/null'}`,
  );
  return `${lines.join('\n')}\n${diffTexts(oldBytes.toString('latin1'), newBytes.toString('latin1'))}`;
}

function quoteName(name: string): string {
  const bytes = Buffer.from(name).toString('latin1');
  const escaped = bytes.replaceAll(
    /[^ !#-[\]-~\u0080-\u00FF]/g,
    (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return escaped === bytes ? bytes : `"${escaped}"`;
}

function literal(bytes: Buffer): string {
  const packed = deflateSync(bytes, { level: 1 });
  let text = `literal ${bytes.length}\n`;
  for (let start = 0; start < packed.length; start += bytesPerLine) {
    const line = Buffer.alloc(bytesPerLine);
    const length = packed.copy(line, 0, start);
    // A line begins with its length, as a letter from A to z.
    text += base85.charAt(9 + length);
    for (let at = 0; at < length; at += 4) {
      const word = line.readUInt32BE(at);
      for (let power = 4; power >= 0; power -= 1)
        text += base85.charAt(Math.floor(word / 85 ** power) % 85);
    }
    text += '\n';
  }
  return `${text}\n`;
}
