/** Drops the rest of a character that began before these bytes. */
export function fromWholeCharacter(bytes: Buffer): Buffer {
  let start = 0;
  while (start < 3 && isContinuation(bytes[start])) start += 1;
  return bytes.subarray(start);
}

/** Drops a last character whose rest has yet to come. */
export function toWholeCharacter(bytes: Buffer): Buffer {
  let last = bytes.length - 1;
  while (last > bytes.length - 4 && isContinuation(bytes[last])) last -= 1;
  const length = Math.clz32(~((bytes[last] ?? 0) << 24));
  return length <= 4 && last + length > bytes.length ? bytes.subarray(0, last) : bytes;
}

function isContinuation(byte = 0): boolean {
  return (byte & 0xc0) === 0x80;
}
