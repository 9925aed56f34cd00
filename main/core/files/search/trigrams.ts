// A file's signature is a Bloom filter of its byte trigrams, with ASCII letters in lower case.
const maxSignatureBytes = 128 * 1024;
const lowerCase = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte >= 65 && byte <= 90 ? byte + 32 : byte,
);

function hashOf(trigram: number): number {
  const mixed = Math.imul(trigram, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 8;
}

/** Ripgrep decodes such a file, so its bytes say nothing about its matches. */
export function isUtf16(head: Buffer): boolean {
  return head.length >= 2 && [0xfffe, 0xfeff].includes(head.readUInt16BE());
}

export function signatureOf(content: Buffer): Uint8Array {
  const bytes = withAsciiLookalikes(content);
  let bits = new Uint8Array(
    Math.min(maxSignatureBytes, 2 ** Math.ceil(Math.log2(bytes.length / 2 + 8))),
  );
  const mask = 8 * bits.length - 1;
  for (let at = 0, trigram = 0; at < bytes.length; at += 1) {
    trigram = ((trigram << 8) | (lowerCase[bytes[at] ?? 0] ?? 0)) & 0xffffff;
    const bit = hashOf(trigram) & mask;
    bits[bit >>> 3] = (bits[bit >>> 3] ?? 0) | (1 << (bit & 7));
  }
  // Text repeats itself, so the filter is folded in half for as long as it stays sparse.
  for (let half; bits.length > 8 && isSparse((half = fold(bits)));) bits = half;
  return bits;
}

/** The Kelvin sign and the long s match `k` and `s` when case is ignored. */
function withAsciiLookalikes(bytes: Buffer): Buffer {
  if (!bytes.includes('\u212A') && !bytes.includes('\u017F')) return bytes;
  return Buffer.from(bytes.toString().replaceAll('\u212A', 'k').replaceAll('\u017F', 's'));
}

function fold(bits: Uint8Array): Uint8Array<ArrayBuffer> {
  const size = bits.length / 2;
  return new Uint8Array(size).map((_, at) => (bits[at] ?? 0) | (bits[at + size] ?? 0));
}

function isSparse(bits: Uint8Array): boolean {
  let count = 0;
  for (let byte of bits) for (; byte > 0; byte &= byte - 1) count += 1;
  return count < 0.45 * 8 * bits.length;
}

/** The hashes that a file has if it holds all these texts. Other letters than ASCII have too many cases to count. */
export function hashesOf(literals: string[]): number[] {
  return literals
    .flatMap((literal) => literal.match(/[ -~]{3,}/g) ?? [])
    .map((run) => Buffer.from(run.toLowerCase()))
    .flatMap((bytes) =>
      Array.from({ length: bytes.length - 2 }, (_, at) => hashOf(bytes.readUIntBE(at, 3))),
    );
}

/** For the signature at `start` in `bytes`. */
export function mayHold(bytes: Uint8Array, start: number, size: number, hashes: number[]): boolean {
  for (const hash of hashes) {
    const bit = hash & (8 * size - 1);
    if (((bytes[start + (bit >>> 3)] ?? 0) & (1 << (bit & 7))) === 0) return false;
  }
  return true;
}
