import path from 'node:path';
import { expect, test } from 'vitest';
import { packagedApp } from '../../../../scripts/locations.ts';
import { desktopWorld } from '../../../support/desktop-world.ts';
import { openWindow } from '../../../support/window.ts';
import { writeFiles } from '../../../support/world.ts';

const [request, allowSandboxed] = [0, -3];

test('the packaged app asks for the sandbox in its tray, and the waiting command runs in it', async () => {
  const { desktop, world } = await desktopWorld({
    command: [packagedApp.command],
    env: { ELECTRON_OVERRIDE_DIST_PATH: '' },
  });
  const agent = await world.connect();
  const waiting = agent.call('shell_run', { command: 'ls /proc/self/fd; touch ../outside' });
  await expect
    .poll(async () => (await world.status()).requests)
    .toMatchObject([{ level: 'sandboxed' }]);
  await desktop.clickTrayItem(request, allowSandboxed);
  // The fourth descriptor is the listing's own. Any more would be Electron's, and a way out.
  expect(await waiting).toMatchObject({
    stdout: { text: '0\n1\n2\n3\n' },
    sandbox: expect.stringContaining('can write only'),
  });
});

test('without a sandbox, the window says why and does not offer the level', async () => {
  const { page, world, see, goTo, inspect } = await openWindow(({ env, folder }) => {
    const electron = path.join(env.ELECTRON_OVERRIDE_DIST_PATH, 'electron');
    const content = `#!/bin/sh\nexec bwrap --dev-bind / / --ro-bind /dev/null /usr/bin/bwrap '${electron}' "$@"`;
    writeFiles(folder, { electron: { content, mode: 0o755 } });
    env.ELECTRON_OVERRIDE_DIST_PATH = folder;
  });
  await goTo('Roots');
  const agent = await world.connect();
  const waiting = agent.call('shell_run', { command: 'true' });
  await see(/asks for full access/);
  await see(/bubblewrap is not installed/);
  expect(await page.getByRole('radio', { name: /^sandboxed/ }).isDisabled()).toBe(true);
  await inspect('roots-no-sandbox');
  await page.getByRole('button', { name: 'Refuse' }).click();
  expect((await waiting).error).toContain('bubblewrap is not installed');
});
