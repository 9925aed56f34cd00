import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitLines } from '../../main/platform/lines.ts';
import { isNewer } from '../../main/platform/version.ts';

test('lines come out the same however the bytes are cut', async () => {
  const line = fc.string({ unit: fc.constantFrom('a', 'é', '😀'), maxLength: 12 });
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, size) => {
    const seen = [];
    const take = splitLines(20, {
      onLine: (text) => seen.push(text),
      onOversize: (_edges, bytes) => seen.push(bytes),
    });
    const bytes = Buffer.from(lines.map((each) => `${each}\n`).join(''));
    for (let start = 0; start < bytes.length; start += size)
      take(bytes.subarray(start, start + size));
    expect(seen).toEqual(
      lines.map((each) => (Buffer.byteLength(each) > 20 ? Buffer.byteLength(each) : each)),
    );
  });
  await fc.assert(property, { seed: 3 });
});

test('versions are ordered by number, with a pre-release before its release', () => {
  const rising = ['0.9.0', '0.10.0-beta.2', '0.10.0-beta.10', '0.10.0', '1.0.0'];
  for (const [low, older] of rising.entries()) {
    for (const [high, newer] of rising.entries()) expect(isNewer(newer, older)).toBe(high > low);
  }
});
