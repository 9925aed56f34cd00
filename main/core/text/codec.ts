import { decode, encode, encodingExists, getDecoder } from 'iconv-lite';
import { Failure } from '../../platform/errors.ts';

const boms = [
  { encoding: 'utf8', bom: Buffer.from([0xef, 0xbb, 0xbf]) },
  { encoding: 'utf16le', bom: Buffer.from([0xff, 0xfe]) },
  { encoding: 'utf16be', bom: Buffer.from([0xfe, 0xff]) },
];
const noBom = Buffer.alloc(0);

/** A byte order mark decides; without one the caller does, and the default is UTF-8. */
export function codecFor(start: Buffer = noBom, encoding?: string): Codec {
  if (encoding !== undefined && !encodingExists(encoding)) {
    const text = `"${String(encoding)}" is not a known encoding. Try utf8, utf16le, latin1, gbk or shift_jis.`;
    throw new Failure('invalid_arguments', text);
  }
  const found = boms.find(({ bom }) => bom.every((byte, index) => start[index] === byte));
  return found ? new Codec(found.encoding, found.bom) : new Codec(encoding ?? 'utf8', noBom);
}

/** Turns one file's bytes into text and back. The text never has the byte order mark. */
export class Codec {
  readonly isUtf8: boolean;
  readonly encoding: string;
  readonly #bom: Buffer;

  constructor(encoding: string, bom: Buffer) {
    this.isUtf8 = /^utf-?8$/i.test(encoding);
    this.encoding = encoding;
    this.#bom = bom;
  }

  get hasBom(): boolean {
    return this.#bom.length > 0;
  }

  /** For reading: what cannot be decoded becomes U+FFFD. */
  decoder(): ReturnType<typeof getDecoder> {
    return getDecoder(this.encoding);
  }

  withoutBom(bytes: Buffer): Buffer {
    return bytes.subarray(this.#bom.length);
  }

  withBom(body: Buffer): Buffer {
    return this.hasBom ? Buffer.concat([this.#bom, body]) : body;
  }

  /** A whole file's bytes. Throws rather than lose a character. */
  encode(text: string): Buffer {
    const body = this.encodeLossily(text);
    if (this.isUtf8 ? !text.isWellFormed() : this.decode(body) !== text) {
      throw new Failure('encoding', `The text has characters that ${this.encoding} cannot hold.`);
    }
    return this.withBom(body);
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
