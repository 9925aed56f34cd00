import { decode, encode, encodingExists, getDecoder } from 'iconv-lite';
import { Failure } from '../failure.ts';

const marks = [
  { encoding: 'utf8', mark: Buffer.from([0xef, 0xbb, 0xbf]) },
  { encoding: 'utf16le', mark: Buffer.from([0xff, 0xfe]) },
  { encoding: 'utf16be', mark: Buffer.from([0xfe, 0xff]) },
];
const noMark = Buffer.alloc(0);

/** A byte order mark decides; without one the caller does, and the default is UTF-8. */
export function codecFor(start: Buffer = noMark, encoding?: string): Codec {
  if (encoding !== undefined && !encodingExists(encoding)) {
    const text = `"${String(encoding)}" is not a known encoding. Try utf8, utf16le, latin1, gbk or shift_jis.`;
    throw new Failure('invalid_arguments', text);
  }
  const marked = marks.find(({ mark }) => mark.every((byte, index) => start[index] === byte));
  return marked ? new Codec(marked.encoding, marked.mark) : new Codec(encoding ?? 'utf8', noMark);
}

/** Turns one file's bytes into text and back. The text never has the byte order mark. */
export class Codec {
  readonly isUtf8: boolean;
  readonly encoding: string;
  readonly #mark: Buffer;

  constructor(encoding: string, mark: Buffer) {
    this.isUtf8 = /^utf-?8$/i.test(encoding);
    this.encoding = encoding;
    this.#mark = mark;
  }

  get hasMark(): boolean {
    return this.#mark.length > 0;
  }

  /** For reading: what cannot be decoded becomes U+FFFD. */
  decoder(): ReturnType<typeof getDecoder> {
    return getDecoder(this.encoding);
  }

  withoutMark(bytes: Buffer): Buffer {
    return bytes.subarray(this.#mark.length);
  }

  withMark(body: Buffer): Buffer {
    return this.hasMark ? Buffer.concat([this.#mark, body]) : body;
  }

  /** A whole file's bytes. Throws rather than lose a character. */
  encode(text: string): Buffer {
    const body = this.encodeLossily(text);
    if (this.isUtf8 ? !text.isWellFormed() : this.decode(body) !== text) {
      throw new Failure('encoding', `The text has characters that ${this.encoding} cannot hold.`);
    }
    return this.withMark(body);
  }

  encodeLossily(text: string): Buffer {
    return this.isUtf8 ? Buffer.from(text) : (encode(text, this.encoding) as Buffer);
  }

  decode(body: Buffer): string {
    // Only the names `utf16` and `utf32` write a mark of their own, which must then be dropped.
    const stripBOM = /^utf-?(16|32)$/i.test(this.encoding);
    return decode(body, this.encoding, { stripBOM });
  }
}
