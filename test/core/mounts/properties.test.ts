import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseManifest } from '../../../main/core/mounts/manifest/parse-manifest.ts';
import { setSwitch } from '../../../main/core/mounts/manifest/rewrite-manifest.ts';
import { nameTools, slugOf } from '../../../main/core/mounts/names.ts';

const seeded = { seed: 4, numRuns: 500 };

test.for([
  ['my-server_1', 'my-server_1'],
  ['我的服务器', 'server_3f0f164b'],
  ['My Server', 'My_Server_c2d9a82f'],
])('the slug of %s is %s', ([name, slug]) => {
  expect(slugOf(name)).toBe(slug);
});

test('every tool gets a name of its own that clients accept, in whatever order', async () => {
  const part = fc.constantFrom('a', 'b', '_', '__', '.', 'é', ' ', 'x'.repeat(30));
  const name = fc.array(part, { maxLength: 4 }).map((parts) => parts.join(''));
  const offers = fc.uniqueArray(fc.record({ server: name, name }), {
    selector: (offer) => JSON.stringify(offer),
    maxLength: 40,
    size: 'max',
  });
  const property = fc.property(offers, (given) => {
    const named = nameTools(given);
    expect(named.size).toBe(given.length);
    for (const each of named.keys()) expect(each).toMatch(/^mcp__[\w-]{1,43}$/);
    expect(nameTools(given.toReversed())).toEqual(named);
  });
  await fc.assert(property, seeded);
});

test('off changes only the switch, and on gives the very text back', async () => {
  const filler = fc.constantFrom(
    ' ',
    '\t',
    '\n',
    '\n  ',
    '// a, "b" }\n',
    '/* , { */',
    '/* http://a */',
  );
  const gap = fc.array(filler, { maxLength: 3 }).map((parts) => parts.join(''));
  const tokens =
    '{ "mcpServers" : { "s" : { "command" : "a//b" , "args" : [ ] ? } , "t" : { "url" : "http://a" } ? } }'.split(
      ' ',
    );
  const texts = fc
    .tuple(
      fc.tuple(...tokens.map(() => gap)),
      fc.constantFrom('', ','),
      fc.constantFrom('\n', '\r\n'),
    )
    .map(([gaps, comma, eol]) =>
      tokens
        .map((token, index) => token.replace('?', comma) + gaps[index])
        .join('')
        .replaceAll('\n', eol),
    );
  const property = fc.property(texts, (text) => {
    const [first, second] = parseManifest(text);
    const off = setSwitch(text, 's', false);
    expect(parseManifest(off)).toEqual([{ ...first, enabled: false }, second]);
    expect(setSwitch(off, 's', true)).toBe(text);
  });
  await fc.assert(property, seeded);
});
