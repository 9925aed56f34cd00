import { isUtf8 } from 'node:buffer';
import { Failure } from '../../platform/errors.ts';
import type { Codec } from './codec.ts';

/** A file's content as a string that gives back the very same bytes. */
export interface EditableText {
  text: string;
  /** Usual text, as it would stand in `text`. */
  fromUnicode: (given: string) => string;
  /** A piece of `text`, as usual text. */
  toUnicode: (piece: string) => string;
  toBytes: (text: string) => Buffer;
}

const identity = (text: string): string => text;
const isAscii = (text: string): boolean => Buffer.byteLength(text) === text.length;

/** `given` is all the text that the edit brings. */
export function openForEdit(bytes: Buffer, codec: Codec, given: string): EditableText {
  const body = codec.withoutBom(bytes);
  if (codec.isUtf8 && (isAscii(given) || isUtf8(body))) return openAsBytes(bytes, codec);
  const text = codec.decode(body);
  if (codec.isUtf8 || !codec.encodeLossily(text).equals(body)) {
    throw new Failure(
      'encoding',
      `The file is not valid ${codec.encoding}, so this edit would damage it. Pass its encoding, such as latin1 or gbk.`,
    );
  }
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
