import { isUtf8 } from 'node:buffer';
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
  readonly #encoding: string;
  readonly #mark: Buffer;

  constructor(encoding: string, mark: Buffer) {
    this.isUtf8 = /^utf-?8$/i.test(encoding);
    this.#encoding = encoding;
    this.#mark = mark;
  }

  get hasMark(): boolean {
    return this.#mark.length > 0;
  }

  /** For reading: what cannot be decoded becomes U+FFFD. */
  decoder(): ReturnType<typeof getDecoder> {
    return getDecoder(this.#encoding);
  }

  /** For editing: the text and the codec that gives back the very same bytes. */
  openForEdit(bytes: Buffer, given: string): { text: string; codec: Codec } {
    const body = bytes.subarray(this.#mark.length);
    if (this.isUtf8 && isUtf8(body)) return { text: body.toString(), codec: this };
    if (this.isUtf8 && /^\p{ASCII}*$/u.test(given)) {
      return { text: body.toString('latin1'), codec: new Codec('binary', this.#mark) };
    }
    const text = this.#decode(body);
    if (body.equals(encode(text, this.#encoding))) return { text, codec: this };
    throw new Failure(
      'encoding',
      `The file is not valid ${this.#encoding}, so this edit would damage it. Pass its encoding, such as latin1 or gbk.`,
    );
  }

  encode(text: string): Buffer {
    const body = this.isUtf8 ? Buffer.from(text) : (encode(text, this.#encoding) as Buffer);
    if (this.isUtf8 ? !text.isWellFormed() : this.#decode(body) !== text) {
      throw new Failure('encoding', `The text has characters that ${this.#encoding} cannot hold.`);
    }
    return this.hasMark ? Buffer.concat([this.#mark, body]) : body;
  }

  #decode(body: Buffer): string {
    // Only the names `utf16` and `utf32` write a mark of their own, which must then be dropped.
    const stripBOM = /^utf-?(16|32)$/i.test(this.#encoding);
    return decode(body, this.#encoding, { stripBOM });
  }
}
