import {
  chmod,
  cp,
  mkdir,
  mkdtempDisposable,
  realpath,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { repository } from '../../scripts/locations.ts';

test.each([
  ['by its full path', 'My App/resources/bin/deckhand'],
  ['through a symlink', 'linked command'],
  ['through a symlinked folder', 'linked folder/deckhand'],
])('bin/deckhand runs the app as Node %s', async (_, command) => {
  await using scratch = await mkdtempDisposable(join(tmpdir(), 'deckhand-launcher-'));
  const folder = await realpath(scratch.path);
  const resources = join(folder, 'My App/resources');
  await mkdir(resources, { recursive: true });
  await cp(join(repository, 'resources/bin'), join(resources, 'bin'), { recursive: true });
  await writeFile(join(resources, 'app.asar'), '');
  const app = resolve(resources, '../deckhand');
  await writeFile(app, '#!/bin/sh\nprintf "%s\\n" "$ELECTRON_RUN_AS_NODE" "$@"\nexit 7\n');
  await chmod(app, 0o755);
  await symlink('My App/resources/bin/deckhand', join(folder, 'linked command'));
  await symlink('My App/resources/bin', join(folder, 'linked folder'));

  const result = await execa(join(folder, command), ['two words'], { lines: true, reject: false });

  const script = join(resources, 'app.asar/out/main/deckhand.cjs');
  expect(result).toMatchObject({ stdout: ['1', script, 'two words'], exitCode: 7 });
});
