import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { leaveHalfABatch } from '../faults/rig/half-batch.ts';
import { openWindow } from '../support/window.ts';
import { writeFiles } from '../support/world.ts';

test('a damaged database and a missing root are shown, and a folder is added by the picker', async () => {
  const { world, desktop, press, inspect, button, inDialog, see, goTo } = await openWindow(
    ({ state }) => writeFiles(state, { 'deckhand.db': 'This is no database. '.repeat(100) }),
  );
  const gone = world.makeProject('gone');
  await world.approve(gone);
  rmSync(gone, { recursive: true });
  await goTo('Roots');
  await see('The database was damaged');

  await press(button('Add a folder'));
  await desktop.acceptPicker('Approve a folder');
  await see(/^Agents working in .*home: write access/);
  await inspect('roots-add');
  await press(inDialog('Save'));
  await see('holds your home folder');
  await inspect('roots-warning');
  await press(inDialog('Allow anyway'));
  await button('Agents working in home in home: write').waitFor();
  expect((await world.cli('roots', 'list')).stdout).toContain(world.home);
  await see('Missing');
  await inspect('roots-error');
});

test('a row whose outcome is unknown stands out, and says what to check', async () => {
  const { page, inspect, see, goTo } = await openWindow(async (world) => {
    await world.approve(world.project);
    await leaveHalfABatch(world);
    writeFiles(world.project, { f100: 'by hand' });
  });
  await goTo('History');
  await see(/^Unknown: f100\./);
  expect(await page.getByText(/^Unknown: /).allTextContents()).toEqual([
    expect.stringContaining('compare it'),
  ]);
  await inspect('history-unknown');
});
