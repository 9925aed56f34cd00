import * as fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { globMatcher } from '../../../main/core/text/glob-matcher.ts';

const joined = (part, separator) =>
  fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(separator));
const piece = fc.constantFrom('a', 'b', 'a*', '*b', '?', '[ab]', '[!a]', '{a,bb}', '{a/b,b}');
const name = joined(piece, '').filter((text) => !text.includes('**'));
const folder = fc.oneof(name, fc.constant('*'), fc.constant('**'));
const glob = fc
  .tuple(fc.array(folder, { maxLength: 2 }), name)
  .map((parts) => parts.flat().join('/'));
const file = joined(joined(fc.constantFrom('a', 'b'), ''), '/');

test('it agrees with a matcher that backtracks', async () => {
  const property = fc.property(glob, fc.array(file, { minLength: 20 }), (source, files) => {
    const expected = picomatch(source, { posix: true });
    expect(files.filter(globMatcher(source))).toEqual(files.filter((each) => expected(each)));
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('globs that would backtrack for ever are answered', () => {
  const long = 'a'.repeat(100);
  for (const [source, path] of [
    ['*a'.repeat(50), long],
    ['{a,aa}'.repeat(60), long],
    ['*a*/'.repeat(20), `${long}/`.repeat(20)],
  ]) {
    const matches = globMatcher(`${source}b`);
    expect([matches(`${path}b`), matches(`${path}c`)]).toEqual([true, false]);
  }
});
