import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { electronFlags } from '../../scripts/desktop/electron-flags.ts';
import { ensureElectron } from '../../scripts/setup/electron.ts';
import { startDesktop } from '../support/desktop.ts';

test('the mouse reaches every item of a real tray menu', async () => {
  const home = await mkdtempDisposable(join(tmpdir(), 'deckhand-tray-'));
  onTestFinished(() => home.remove());
  const desktop = await startDesktop();
  onTestFinished(() => desktop.stop());
  const { executable } = await ensureElectron();
  const app = execa(
    executable,
    [join(import.meta.dirname, 'fixtures/tray-app.cjs'), ...electronFlags],
    { env: { HOME: home.path, ...desktop.env }, extendEnv: false, reject: false },
  );
  onTestFinished(async () => {
    app.kill();
    await app;
  });
  let clicked = '';
  app.stdout.on('data', (chunk) => (clicked += chunk));

  const menu = await desktop.openTrayMenu();
  expect(menu.itemCount).toBe(5);
  await expect(menu.click(5)).rejects.toThrow('No item 5 in a menu of 5.');
  expect((await menu.openSubmenu(2)).itemCount).toBe(3);
  const shot = join(home.path, 'menu.png');
  await desktop.screenshot(shot);
  expect((await execa('identify', ['-format', '%m %wx%h', shot])).stdout).toBe('PNG 1280x720');
  await menu.close();

  await desktop.clickTrayItem(1);
  await desktop.clickTrayItem(2, 1);
  await desktop.clickTrayItem(2, -1);
  await desktop.clickTrayItem(3);
  await desktop.clickTrayItem(-1);
  await expect.poll(() => clicked).toBe('First\nInner one\nInner two\nCheckbox\nLast\n');
});

test('stopping the desktop closes its display', async () => {
  const desktop = await startDesktop();
  onTestFinished(() => desktop.stop());
  const { stdout: pid } = await execa('xprop', ['-root', '_OPENBOX_PID'], { env: desktop.env });
  await desktop.stop();
  await expect(execa('xprop', ['-root'], { env: desktop.env })).rejects.toThrow('unable to open');
  expect(() => process.kill(Number(pid.split('=')[1]), 0)).toThrow('ESRCH');
});
