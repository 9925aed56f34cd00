import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { modeOf, readText } from '../../support/files.ts';
import { read, write } from '../../support/steps.ts';
import { approvedProject, createWorld, writeFiles } from '../../support/world.ts';

test('a change applies at once to a connected agent', async () => {
  const { world, agent } = await approvedProject({ 'a.token': 'x' });
  const { control } = world;
  expect((await agent.read([read('a.token')])).status).toBe('completed');
  await control('setPreferences', { values: { secretFiles: ['*.token'] } });
  expect((await agent.read([read('a.token')])).code).toBe('protected');
  expect(modeOf(world.state, 'preferences.json')).toBe(0o600);

  const { details_ref: ref } = await agent.change([write('b', 'x')]);
  const [change] = (await control('listChanges', { ref, scope: 'entry' })).changes;
  await control('setPreferences', { values: { undoDays: 1e-9 } });
  await expect.poll(async () => (await control('getEntry', { ref })).canUndo).toBe(false);
  await expect(control('getFileDiff', { range: change.range, path: 'b' })).rejects.toThrow(
    'no longer kept',
  );
});

test('comments stay, and changes made together all land', async () => {
  const world = createWorld();
  writeFiles(world.state, { 'preferences.json': '\uFEFF{\r\n\t"undoDays": 3, // enough\r\n}' });
  await world.connect();
  const set = (values) => world.control('setPreferences', { values });
  await Promise.all([set({ undoDays: 4 }), set({ undoMegabytes: 9 })]);
  expect(readText(world.state, 'preferences.json')).toBe(
    '\uFEFF{\r\n\t"undoDays": 4, // enough\r\n\t"undoMegabytes": 9,\r\n}',
  );
  await world.cli('stop');
  expect(await world.control('getPreferences')).toMatchObject({
    values: { undoDays: 4, undoMegabytes: 9 },
    defaults: { undoDays: 7 },
  });
});

test.each([
  [{ undoDays: -1 }, 'undoDays'],
  [{ undoDay: 1 }, 'undoDay'],
  [{ secretFiles: ['*.key', '!'] }, 'secretFiles'],
])('%j is refused by name', async (values, name) => {
  const world = createWorld();
  await expect(world.control('setPreferences', { values })).rejects.toThrow(name);
  expect(existsSync(path.join(world.state, 'preferences.json'))).toBe(false);
});

test('a file that the person is in the middle of editing is left alone', async () => {
  const world = createWorld();
  await world.connect();
  writeFiles(world.state, { 'preferences.json': '{"undoDays": }' });
  const saving = world.control('setPreferences', { values: { undoMegabytes: 9 } });
  await expect(saving).rejects.toThrow('line 1, column 14');
  expect(readText(world.state, 'preferences.json')).toBe('{"undoDays": }');
});
