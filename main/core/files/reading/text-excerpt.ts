import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { closeSync, fstatSync, readSync } from 'node:fs';
import { Failure } from '../../../platform/errors.ts';
import { clipEnd, countNewlines } from '../../../platform/strings.ts';
import { maxChangeBytes } from '../../disk/entry.ts';
import { openNoFollow } from '../../disk/open-no-follow.ts';
import type { Chunks } from '../../disk/read-file.ts';
import { codecFor } from '../../text/codec.ts';
import { binaryFailure, scanText } from '../../text/scan-text.ts';
import { TextWindow } from '../../text/text-window.ts';
import type { OpenFile } from '../batches/draft.ts';
import { heading, linesThatFit, wholeFile, type Excerpt, type Range } from './excerpt.ts';

export interface ReadOptions {
  /** The most that one path can get. */
  maxBytes: number;
  encoding: string | undefined;
  signal: AbortSignal;
}

interface Lines {
  text: string;
  /** The number of the first. Negative if it counts from the end. */
  first: number;
  /** Unknown for a large file, which is not read through. */
  total: number | undefined;
  isLossy?: boolean;
}

/** `sha256` is set if the file was read through, as all are that can be changed. */
export async function readTextExcerpt(
  file: OpenFile,
  range: Range,
  options: ReadOptions,
): Promise<Excerpt & { sha256?: string }> {
  const { chunks, filePath, path: name } = file;
  const [only] = Array.isArray(chunks) ? (chunks as Buffer[]) : [];
  // Most files are small and plain, and need none of what follows.
  if (only && !options.encoding && isUtf8(only) && !only.includes(0)) {
    const text = only.toString().replace(/^\uFEFF/, '');
    return { ...excerptOfText(name, text, range), sha256: hash('sha256', only) };
  }
  const large = Array.isArray(chunks) ? undefined : readEndsIfLarge(filePath, options.maxBytes);
  const window =
    'from' in range
      ? new TextWindow({
          startLine: range.from,
          startChar: 0,
          maxLines: range.to - range.from + 1,
          maxChars: options.maxBytes + 1,
        })
      : undefined;
  let source: Chunks = chunks;
  if (large)
    source = window
      ? until(chunks, () => window.isFull)
      : [large.bom, large.end].filter(({ length }) => length > 0);
  let [tail, newlines] = ['', 0];
  const scanned = await scanText(source, options, (text) => {
    if (window) return window.add(text);
    newlines += countNewlines(text);
    tail = (tail + text).slice(-options.maxBytes - 1);
  });
  if (scanned.isBinary) throw binaryFailure(name);

  let lines: Lines;
  if (window && 'from' in range) {
    lines = {
      text: window.finish().text,
      first: range.from,
      total: large && window.isFull ? undefined : window.lines,
    };
  } else lines = lastLines(tail, 'last' in range ? range.last : 0, large ? undefined : newlines);
  lines.isLossy = !scanned.isExact && lines.text.includes('\uFFFD');
  return { ...numbered(name, lines, range), ...(!large && { sha256: scanned.sha256 }) };
}

/** For text that is in memory. */
export function excerptOfText(name: string, text: string, range: Range): Excerpt {
  if (range === wholeFile && text !== '') {
    const whole = heading(name) + numberLines(text);
    const size = Buffer.byteLength(whole);
    return {
      size,
      render: (room) =>
        size <= room ? whole : excerptOfText(name, text, { ...wholeFile }).render(room),
    };
  }
  if ('last' in range)
    return numbered(name, lastLines(text, range.last, countNewlines(text)), range);
  const lines = splitLines(text);
  const wanted = lines.slice(range.from - 1, range.to).map((line) => `${line}\n`);
  return numbered(name, { text: wanted.join(''), first: range.from, total: lines.length }, range);
}

function numbered(name: string, { text, first, total, isLossy }: Lines, range: Range): Excerpt {
  if ('from' in range && range.to < range.from)
    throw new Failure('invalid_arguments', 'The range runs backwards.');
  if (first > (total ?? Infinity) && first > 1)
    throw new Failure('invalid_arguments', `It has only ${total} lines.`);
  const lines = splitLines(text).map((line, index) => `${first + index}\t${line}`);
  const show = (shown: string[], start: number, advice?: string): string => {
    const end = start + shown.length - 1;
    const span =
      shown.length !== total &&
      `lines ${start}${start < 0 ? ' to ' : '-'}${end}${total === undefined ? '' : ` of ${total}`}`;
    const remarks = [
      total === 0 && 'empty',
      span,
      advice,
      isLossy && 'some bytes are not UTF-8: pass encoding',
    ];
    return `${heading(name, ...remarks)}${shown.join('\n')}${shown.length > 0 ? '\n' : ''}`;
  };
  const next = (count: number): string | undefined => {
    if (!('from' in range) || first + count > Math.min(range.to, total ?? Infinity))
      return undefined;
    return `go on with ${name}:${first + count}-${range.to === Infinity ? '' : range.to}`;
  };
  const whole = show(lines, first, next(lines.length));
  const size = Buffer.byteLength(whole);
  return {
    size,
    render(room) {
      if (size <= room) return whole;
      const left = Math.max(8, room - 2 * Buffer.byteLength(name) - 120);
      const ordered = 'last' in range ? lines.toReversed() : lines;
      const shown = linesThatFit(ordered, left);
      const start = 'last' in range ? first + lines.length - Math.max(1, shown.length) : first;
      if (shown.length > 0)
        return show('last' in range ? shown.toReversed() : shown, start, next(shown.length));
      const cut = clipEnd(ordered[0] ?? '', Math.floor(left / 3));
      return show([`${cut}…`], start, 'this line is cut: read_text in ops_batch takes start_char');
    },
  };
}

function numberLines(text: string): string {
  let [shown, number] = ['', 0];
  for (const line of splitLines(text)) shown += `${(number += 1)}\t${line}\n`;
  return shown;
}

function splitLines(text: string): string[] {
  const lines = text.split(text.includes('\r') ? /\r?\n/ : '\n');
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

/** `newlines` are those of the whole file, if they were counted. */
function lastLines(tail: string, count: number, newlines: number | undefined): Lines {
  const lines = splitLines(tail).slice(-Math.max(1, count));
  const total =
    newlines === undefined ? undefined : newlines + Number(/[^\n]$/.test(tail.slice(-1)));
  return {
    text: lines.map((line) => `${line}\n`).join(''),
    first: (total ?? -1) - lines.length + 1,
    total,
  };
}

function readEndsIfLarge(
  filePath: string,
  maxChars: number,
): { bom: Buffer; end: Buffer } | undefined {
  const descriptor = openNoFollow(filePath);
  try {
    const { size } = fstatSync(descriptor);
    if (size <= maxChangeBytes) return undefined;
    const readAt = (position: number, length: number): Buffer => {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
    };
    // An even number of bytes, for UTF-16.
    const length = 4 * maxChars;
    return {
      bom: codecFor(readAt(0, 4)).withBom(Buffer.alloc(0)),
      end: readAt(size - length, length),
    };
  } finally {
    closeSync(descriptor);
  }
}

async function* until(chunks: Chunks, isDone: () => boolean): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    yield chunk;
    if (isDone()) return;
  }
}
