import { hash } from 'node:crypto';
import { copyFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { desktopWorld } from '../support/desktop-world.ts';
import { readBytes, readText } from '../support/files.ts';
import { read, replace, undo, write } from '../support/steps.ts';

test("in Electron, a project's .asar files and folders are plain files and folders", async () => {
  const { world } = await desktopWorld();
  const project = world.makeProject('app', { 'unpacked.asar/main.js': 'old\n' });
  const real = path.join(world.env.ELECTRON_OVERRIDE_DIST_PATH, 'resources/default_app.asar');
  copyFileSync(real, path.join(project, 'app.asar'));
  const sha256 = hash('sha256', readBytes(real));
  await world.approve(project, 'write');
  const agent = await world.connect({ cwd: project });
  expect((await world.status()).mode).toBe('desktop');

  const looked = await agent.read([
    { op: 'sha256', path: 'app.asar' },
    read('app.asar/package.json'),
  ]);
  expect(looked.preview).toMatchObject([{ step_id: 's2', code: 'not_found' }, { sha256 }]);

  const changed = await agent.change([
    { op: 'move', path: 'app.asar', to: 'old/app.asar' },
    replace('unpacked.asar/main.js', 'old', 'new'),
    write('notes.asar', 'no archive\n'),
  ]);
  expect(changed.status).toBe('completed');
  expect(hash('sha256', readBytes(project, 'old/app.asar'))).toBe(sha256);
  expect(readText(project, 'unpacked.asar/main.js')).toBe('new\n');

  expect((await agent.change([undo(changed)])).status).toBe('completed');
  expect(readdirSync(project).toSorted()).toEqual(['.git', 'app.asar', 'unpacked.asar']);
  expect(hash('sha256', readBytes(project, 'app.asar'))).toBe(sha256);
});
