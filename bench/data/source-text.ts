import { createHash } from 'node:crypto';

const WORDS =
  'anchor berth cargo draft ensign fathom galley harbour keel ledger mast pilot rudder sail tide wake'.split(
    ' ',
  );
const WORDS_PER_LINE = 4;
const SHORTEST_LINE = 32;

/** Code-like ASCII of exactly `size` bytes that ends in a newline, the same for the same seed. */
export function sourceText(seed: string, size: number): string {
  const outputLength = Math.ceil(size / SHORTEST_LINE) * WORDS_PER_LINE;
  const random = createHash('shake128', { outputLength }).update(seed).digest();
  let text = '';
  for (let at = 0; text.length < size; at += WORDS_PER_LINE) {
    const [name, owner, method, argument] = Array.from(
      random.subarray(at, at + WORDS_PER_LINE),
      (byte) => WORDS[byte % WORDS.length],
    );
    text += `const ${name} = await ${owner}.${method}(${argument});\n`;
  }
  return `${text.slice(0, size - 2)};\n`;
}

/** `count` files of 1 KB, by name. */
export function smallFiles(count: number): Array<[string, string]> {
  return Array.from({ length: count }, (_, index) => {
    const name = `file-${index}.ts`;
    return [name, sourceText(name, 1024)];
  });
}
