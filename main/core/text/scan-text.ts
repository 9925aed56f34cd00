import { isUtf8 } from 'node:buffer';
import { Failure } from '../../platform/errors.ts';
import { digestChunks } from '../disk/digest.ts';
import type { Chunks } from '../disk/read-file.ts';
import { codecFor, type Codec } from './codec.ts';

const sniffedBytes = 8192;

export interface Scanned {
  sha256: string;
  isBinary: boolean;
  /** True when any U+FFFD in the text was in the file too. */
  isExact: boolean;
}

/** Hashes a file of any size and hands over its text piece by piece, in one pass. */
export async function scanText(
  chunks: Chunks,
  options: { encoding?: string | undefined; signal: AbortSignal },
  onText: (text: string) => void,
): Promise<Scanned> {
  let codec: Codec | undefined;
  let decoder: ReturnType<Codec['decoder']> | undefined;
  let isBinary = false;
  let isExact = true;
  const sha256 = await digestChunks(chunks, options.signal, (chunk) => {
    if (!codec || !decoder) {
      codec = codecFor(chunk, options.encoding);
      decoder = codec.decoder();
      isBinary = codec.isUtf8 && chunk.subarray(0, sniffedBytes).includes(0);
    }
    isExact &&= codec.isUtf8 && isUtf8(chunk);
    onText(decoder.write(chunk));
  });
  onText(decoder?.end() ?? '');
  return { sha256, isBinary, isExact };
}

export function binaryFailure(name: string): Failure {
  return new Failure(
    'binary',
    `${name} is binary. If it is UTF-16 with no byte order mark, pass its encoding.`,
  );
}
