import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  isBlankJsonc,
  removeJsoncProperty,
  setJsoncProperty,
} from '../../../main/core/text/edit-jsonc.ts';
import { parseJsonc } from '../../../main/core/text/jsonc.ts';
import { jsoncTexts } from '../../support/config-texts.ts';

const runs = { seed: 5, numRuns: 2000 };
const valueOf = (text) => (isBlankJsonc(text) ? {} : parseJsonc(text));
const commentsOf = (text) => text.match(/\/\/ a, "b" \} {2}|\/\* , \{ \*\/|\/\/ é|\/\/ the end/g);
const names = fc.constantFrom('one', 'two', 'new');

test('setting a property changes its value alone, and keeps comments and line endings', async () => {
  await fc.assert(
    fc.property(jsoncTexts, names, (text, name) => {
      const edited = setJsoncProperty(text, ['mcpServers', name], { args: ['$&'] });
      const before = valueOf(text);
      const mcpServers = { ...before.mcpServers, [name]: { args: ['$&'] } };
      expect(parseJsonc(edited)).toEqual({ ...before, mcpServers });
      expect(commentsOf(edited)).toEqual(commentsOf(text));
      expect(edited).not.toMatch(text.includes('\r\n') ? /(?<!\r)\n/ : /\r/);
    }),
    runs,
  );
});

test('removing a property takes out that one alone, and keeps the comments', async () => {
  // A comment between a key and its value is part of the property.
  const texts = jsoncTexts.filter((text) => !/":\s*\/[/*]/.test(text));
  await fc.assert(
    fc.property(texts, names, (text, name) => {
      const edited = removeJsoncProperty(text, ['mcpServers', name]);
      const expected = valueOf(text);
      delete expected.mcpServers?.[name];
      expect(valueOf(edited)).toEqual(expected);
      expect(commentsOf(edited)).toEqual(commentsOf(text));
    }),
    runs,
  );
});

test('setting then removing leaves no trace in an object that has other properties', async () => {
  const texts = jsoncTexts.filter((text) => Object.keys(valueOf(text)).length > 0);
  const property = fc.property(texts, (text) => {
    expect(removeJsoncProperty(setJsoncProperty(text, ['new'], true), ['new'])).toBe(text);
  });
  await fc.assert(property, runs);
});

test.each([
  ['{ "a": 1 }', '{ "a": 1, "b": [2] }'],
  ['{\n\t"a": 1 // why\n}', '{\n\t"a": 1, // why\n\t"b": [\n\t\t2\n\t]\n}'],
  ['{\n    "a": 1,\n}\n', '{\n    "a": 1,\n    "b": [\n        2\n    ],\n}\n'],
])('a new property follows the style of %j, and leaves no trace', (text, edited) => {
  expect(setJsoncProperty(text, ['b'], [2])).toBe(edited);
  expect(removeJsoncProperty(edited, ['b'])).toBe(text);
});

test('of a key that is there twice, the last is set and both are removed', () => {
  expect(setJsoncProperty('{"a":1,"a":2}', ['a'], 3)).toBe('{"a":1,"a":3}');
  expect(removeJsoncProperty('{"a":1,"a":2}', ['a'])).toBe('{}');
});
