import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PathGuard } from '../../../main/core/access/path-guard.ts';
import { ConsistentReads } from '../../../main/core/disk/consistent-reads.ts';
import { Draft } from '../../../main/core/files/batches/draft.ts';
import { findFiles } from '../../../main/core/files/search/find-files.ts';
import { findLines } from '../../../main/core/files/search/find-lines.ts';
import { requiredLiterals } from '../../../main/core/files/search/regex-syntax.ts';
import { areaOf } from '../../../main/core/files/search/search-area.ts';
import { SearchIndexes } from '../../../main/core/files/search/search-indexes.ts';
import { openServices, openStore } from '../../../main/host/wiring/services.ts';
import { byHand, withGitIdentity } from '../../support/history.ts';
import { createWorld, writeFiles } from '../../support/world.ts';

const words = [
  'kiosk',
  'KIOSK',
  '\u212Aio\u017Fk',
  'Straße',
  'needle',
  'needless',
  'a.b(c)',
  'ÉCOLE',
  'école',
  '\n',
  '\r\n',
  ' ',
  '\0',
];
const name = fc.constantFrom(
  'a',
  'b.log',
  'src/c.ts',
  'src/deep/d.ts',
  'out/e',
  'src/f.log',
  'g.ts',
);
const encoders = [
  (text) => text,
  (text) => `\uFEFF${text}`,
  (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  (text) => Buffer.from(text, 'latin1'),
];
const content = fc
  .tuple(fc.array(fc.constantFrom(...words), { maxLength: 6 }), fc.constantFrom(...encoders))
  .map(([parts, encode]) => encode(parts.join('')));
const edit = fc.record({
  kind: fc.constantFrom('write', 'write', 'write', 'remove', 'rename', 'link', 'ignore', 'track'),
  name,
  other: fc.constantFrom('src', 'out', 'moved', 'a', '*.log', 'src/deep'),
  content,
});
const query = fc.record({
  pattern: fc.constantFrom(
    'kiosk',
    'needle',
    'needles?s',
    'a\\.b\\(c',
    'école',
    'stra(ß|ss)e',
    'kio|need',
    '(?i)KIOSK',
    'nee+dle\\b',
    '[n]eedle',
    'absent',
    'a.b(',
  ),
  isRegex: fc.boolean(),
  isCaseSensitive: fc.boolean(),
  glob: fc.constantFrom(undefined, '*.ts', 'src'),
});

function apply(world, { kind, name: file, other, content: bytes }) {
  const at = (each) => path.join(world.project, each);
  if (kind === 'write' || kind === 'link') rmSync(at(file), { recursive: true, force: true });
  mkdirSync(path.dirname(at(file)), { recursive: true });
  if (kind === 'write') writeFileSync(at(file), bytes);
  if (kind === 'remove') rmSync(at(other), { recursive: true, force: true });
  if (kind === 'rename') renameSync(at(file), at(other));
  if (kind === 'link') symlinkSync(at('filler/0'), at(file));
  if (kind === 'ignore')
    writeFileSync(at(bytes.length % 2 ? '.gitignore' : '.git/info/exclude'), other);
  if (kind === 'track') byHand(world, `git add -f ${file}`);
}

test.runIf(process.platform === 'linux')(
  'a search finds the same with and without the index, straight after any change',
  async () => {
    const world = withGitIdentity(createWorld());
    const { project: root, state } = world;
    writeFiles(
      root,
      Object.fromEntries(
        Array.from({ length: 60 }, (_, index) => [`filler/${index}`, index ? 'filler' : 'needle']),
      ),
    );
    byHand(world, 'git init -q');
    mkdirSync(state);
    const store = openStore(state);
    const services = await openServices(store);
    const [indexed, plain] = [0, Infinity].map(
      (slowMs) => new SearchIndexes(services.trees, slowMs),
    );
    onTestFinished(async () => {
      indexed.close();
      await services.close();
      store.database.close();
    });
    const answers = vi.spyOn(indexed, 'candidates');
    const guard = new PathGuard({ project: root }, root, {
      rootAt: () => ({ path: root, level: 'full' }),
      isSecret: () => false,
    });
    async function search(indexes, { pattern, glob, ...options }) {
      using draft = new Draft(guard, services.timeline.content);
      const area = areaOf(
        { glob },
        { draft, signal: new AbortController().signal },
        { indexes, consistentReads: new ConsistentReads() },
      );
      const lines = await findLines(area, { ...options, patterns: [pattern], limit: 50 }).then(
        ({ hits }) => hits,
        ({ code }) => code,
      );
      return [lines, (await findFiles(area, 500)).hits];
    }

    const property = fc.property(fc.array(edit, { maxLength: 3 }), query, async (edits, each) => {
      // An edit that the disk refuses, such as renaming what is not there, is simply none.
      for (const one of edits) await Promise.try(apply, world, one).catch(() => undefined);
      expect(await search(indexed, each)).toEqual(await search(plain, each));
    });
    await fc.assert(property, { seed: 3, numRuns: 150, endOnFailure: true });
    expect(
      answers.mock.settledResults.filter(({ value }) => value?.ruledOut > 50).length,
    ).toBeGreaterThan(60);
  },
);

test('every match of a regex holds the literals that are taken from it', () => {
  const piece = fc.constantFrom(
    'abc',
    'b',
    '?',
    '*',
    '+',
    '{0,2}',
    '|',
    '(',
    ')',
    '(?:',
    '(?!',
    '[ab]',
    '[^|]',
    '\\.',
    '\\w',
    '\\x61',
    '.',
    '\\(',
  );
  const property = fc.property(
    fc.array(piece, { minLength: 1, maxLength: 7 }),
    fc.array(fc.constantFrom('abc', 'ab', 'a', 'b', '.', '(')),
    (pieces, parts) => {
      const [pattern, text] = [pieces.join(''), parts.join('')];
      fc.pre(matches(pattern, text));
      expect(
        requiredLiterals(pattern).some((all) => all.every((literal) => text.includes(literal))),
      ).toBe(true);
    },
  );
  return fc.assert(property, { seed: 1, numRuns: 2000 });
});

function matches(pattern, text) {
  try {
    return new RegExp(pattern).test(text);
  } catch {
    return false;
  }
}
