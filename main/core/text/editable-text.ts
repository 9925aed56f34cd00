import { isUtf8 } from 'node:buffer';
import { Failure } from '../../platform/errors.ts';
import { isAscii } from '../../platform/strings.ts';
import type { Codec } from './codec.ts';

/** A file's content as a string that gives back the very same bytes. */
export interface EditableText {
  text: string;
  /** Usual text, as it would stand in `text`. */
  fromUnicode: (given: string) => string;
  /** A piece of `text`, as usual text. */
  toUnicode: (piece: string) => string;
  toBytes: (text: string) => Buffer;
  /** Throws if a match at this position may start in the middle of a character. */
  assertBoundary?: (text: string, position: number) => void;
}

const identity = (text: string): string => text;

/** `given` is all the text that the edit brings. Without it, the file is decoded in any case. */
export function openForEdit(bytes: Buffer, codec: Codec, given?: string): EditableText {
  const body = codec.withoutBom(bytes);
  if (codec.isUtf8 && given !== undefined) {
    if (isUtf8(body)) return openAsBytes(bytes, codec);
    if (isAscii(given)) return { ...openAsBytes(bytes, codec), assertBoundary };
  }
  const text = codec.decode(body);
  if (!codec.encodeLossily(text).equals(body)) throw wrongEncoding(codec);
  return {
    text,
    fromUnicode: identity,
    toUnicode: identity,
    toBytes: (edited) => codec.encode(edited),
  };
}

/**
 * UTF-8 with one character for each byte. Nothing is decoded, so a large file opens several times
 * faster, and a stray byte stays as it is.
 */
export function openAsBytes(bytes: Buffer, codec: Codec): EditableText {
  return {
    text: codec.withoutBom(bytes).toString('latin1'),
    fromUnicode: (given) =>
      isAscii(given) ? given : codec.withoutBom(codec.encode(given)).toString('latin1'),
    toUnicode: (piece) => (isAscii(piece) ? piece : Buffer.from(piece, 'latin1').toString()),
    toBytes: (edited) => codec.withBom(Buffer.from(edited, 'latin1')),
  };
}

export function wrongEncoding({ encoding }: Pick<Codec, 'encoding'>): Failure {
  const text = `The file is not valid ${encoding}, so this edit could damage it. Pass its encoding, such as latin1, gbk or shift_jis.`;
  return new Failure('encoding', text);
}

/** In Shift-JIS, GBK and Big5, the second byte of a character can be a letter, a digit or `\`. */
function assertBoundary(text: string, position: number): void {
  if (text.charCodeAt(position - 1) > 0x80 && /[\d@-~]/.test(text.charAt(position)))
    throw wrongEncoding({ encoding: 'utf8' });
}
