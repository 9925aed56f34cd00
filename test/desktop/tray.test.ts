import { expect, test } from 'vitest';
import { desktopWorld } from '../support/desktop-world.ts';
import { controlOf } from '../support/processes.ts';
import { read } from '../support/steps.ts';
import { writeFiles } from '../support/world.ts';

const [quit, pause] = [-1, -2];

test('the desktop app takes over from a headless host, and pauses and quits from its tray', async () => {
  const { desktop, world } = await desktopWorld();
  writeFiles(world.project, { a: 'A' });
  await world.approve(world.project);
  const agent = await world.connect({ env: { SSH_CONNECTION: 'somewhere' } });
  const readOne = () => agent.read([read('a')]);
  expect((await world.status()).mode).toBe('headless');

  expect((await world.cli()).stdout).toBe('Deckhand is in the tray.');
  await expect.poll(() => world.status()).toMatchObject({ mode: 'desktop', connections: [{}] });
  expect((await readOne()).status).toBe('completed');
  expect((await world.cli('serve')).stdout).toContain('running already (desktop)');

  await desktop.clickTrayItem(pause);
  await expect.poll(async () => (await readOne()).code).toBe('paused');
  await desktop.clickTrayItem(quit);
  await expect.poll(async () => (await readOne()).code).toBe('stopped');

  // Some clients strip the display's variables.
  const stripped = Object.fromEntries(Object.keys(desktop.env).map((name) => [name, '']));
  await world.connect({ env: { ...stripped, ELECTRON_OVERRIDE_DIST_PATH: '' } });
  expect(await world.status()).toMatchObject({ mode: 'desktop', paused: true });
});

test('a refusal ends the waiting call, and is remembered until it is cleared', async () => {
  const { desktop, world } = await desktopWorld();
  const agent = await world.connect();
  const progress = Promise.withResolvers();
  const waiting = agent.call('ops_batch', { steps: [read('a')] }, { onprogress: progress.resolve });
  await progress.promise;
  await desktop.clickTrayItem(0, -1);
  expect((await waiting).error).toContain('The user refused');
  expect((await agent.read([read('a')])).error).toContain('The user refused');
  expect((await world.status()).requests).toEqual([]);

  await world.cli('roots', 'remove', world.project);
  const again = agent.read([{ op: 'glob' }]);
  await expect.poll(async () => (await world.status()).requests).toHaveLength(1);
  await world.approve(world.project, 'read');
  expect((await again).status).toBe('completed');
});

test('a client with no project gets the person a folder picker', async () => {
  const { desktop, world } = await desktopWorld();
  // The picker starts in the home folder, so that is the one that gets picked.
  writeFiles(world.home, { a: 'A' });
  const agent = await world.connect({ cwd: '/' });
  const waiting = agent.read([read('a')]);
  await expect.poll(async () => (await world.status()).requests).toMatchObject([{ folder: null }]);
  await desktop.clickTrayItem(0, -5);

  await desktop.acceptPicker('Pick a folder');
  await desktop.confirmDialog();
  expect((await waiting).preview[0].value).toBe('A');
});

test('the menu stays small with 30 roots whose paths are long', async () => {
  const { desktop, world } = await desktopWorld();
  const deep = 'a-rather-long-name/'.repeat(12);
  const agent = await world.connect({ cwd: world.makeProject(`${deep}asking`) });
  const control = await controlOf(world);
  for (let index = 0; index < 30; index += 1) {
    const folder = world.makeProject(`${deep}project-${index}`);
    await control('setGrant', { folder, grantee: { kind: 'own' }, level: 'write' });
  }
  const waiting = agent.read([read('a')]);
  const { id } = await world.request('folder');

  for (const [index, maxItems] of [
    [0, 16],
    [1, 14],
  ]) {
    const menu = await desktop.openTrayMenu();
    expect(menu.itemCount).toBe(5);
    const inner = await menu.openSubmenu(index);
    expect(inner.itemCount).toBeLessThanOrEqual(maxItems);
    expect(Math.max(menu.width, inner.width)).toBeLessThan(640);
    if (process.env.SCREENSHOTS)
      await desktop.screenshot(`${process.env.SCREENSHOTS}/tray-${index}.png`);
    await menu.close();
  }
  await control('refuseRequest', { id });
  await waiting;
});
