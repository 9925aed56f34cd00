import { range } from './run.ts';

/** Relative names and noise. As a path, none leads further out than the test's own folder. */
export const oddTexts = [
  '',
  ' ',
  '.',
  '..',
  '\0',
  'a\nb',
  '\uD800',
  '\u202Ez\u001B[2J',
  '名😀',
  '__proto__',
  'constructor',
  '--help',
  '$s1.sha256',
  "z' OR 1=1 --",
  '%s%n',
  'null',
  '[{}]',
  '(z+)+$',
  '(((',
  '[z-a]',
  '\\',
  '{z,zz}'.repeat(60) + 'y',
  '*z'.repeat(100) + 'y',
  '*z*/'.repeat(8) + 'y',
  '{'.repeat(200) + '}'.repeat(200),
  'z/'.repeat(2000),
  'z'.repeat(300),
  'z'.repeat(100_000),
  '['.repeat(50_000) + ']'.repeat(50_000),
];

const oddNumbers = [-1, 0, 0.5, -1e308, 1e308, 2 ** 31, 2 ** 53];

/** Anything but text, so that it is safe where text would be run. */
export function oddNonText({ pick }) {
  return pick([
    () => pick(oddNumbers),
    () => pick([null, true, false, [], {}, [null], [[]]]),
    () => JSON.parse('{"__proto__":{"x":1},"toString":1,"length":1e9}'),
    () => range(pick([150, 1000])).reduce((inner) => [inner], []),
    () => range(pick([600, 60_000])).map(() => ({})),
  ])();
}

export const oddValue = (random) =>
  random.below(2) === 0 ? random.pick(oddTexts) : oddNonText(random);

/** The text with a few bytes dropped, repeated or replaced. */
export function mangle(text, { below, pick }) {
  let bytes = Buffer.from(text);
  for (let left = 1 + below(3); left > 0; left -= 1) {
    const at = below(bytes.length + 1);
    const put = pick([
      [],
      [],
      [0],
      [0xff],
      [0xef, 0xbb, 0xbf],
      '"',
      '\\',
      '{',
      ']',
      ',',
      '/*',
      '\r',
    ]);
    bytes = Buffer.concat([
      bytes.subarray(0, at),
      Buffer.from(put),
      bytes.subarray(at + pick([0, 1, 1, 9, 1e6])),
    ]);
  }
  return bytes;
}
