import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { realPathOf } from '../../main/platform/paths.ts';

test('a path that does not exist yet has the real path that it would get', () => {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'deckhand-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(path.join(root, 'real/inner'), { recursive: true });
  writeFileSync(path.join(root, 'file'), '');
  const links = {
    link: 'real/inner',
    dangling: 'link/none',
    chain: 'dangling',
    'real/inner/up': '../later',
    roundabout: 'none/../link',
    itself: 'none/../itself',
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, path.join(root, name));

  const deep = 'z/'.repeat(1500);
  const expected = {
    'new/er': 'new/er',
    'file/x/y': 'file/x/y',
    'link/new/er': 'real/inner/new/er',
    'chain/x': 'real/inner/none/x',
    'link/up/x': 'real/later/x',
    'roundabout/up': 'real/later',
    [`link/${deep}`]: `real/inner/${deep}`,
  };
  for (const [given, real] of Object.entries(expected))
    expect(realPathOf(path.join(root, given)), given).toBe(path.resolve(root, real));
  expect(() => realPathOf(path.join(root, 'itself/x'))).toThrow('loop of symlinks');
});
