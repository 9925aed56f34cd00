import path from 'node:path';
import { expect, test } from 'vitest';
import { packagedApp } from '../../../../scripts/locations.ts';
import { desktopWorld } from '../../../support/desktop-world.ts';
import { readText } from '../../../support/files.ts';
import { mockServer } from '../../../support/sandbox.ts';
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
    sandbox: expect.stringContaining('writes only'),
  });
});

test('the window asks for a host, held files and a command, and shows hosts and ports', async () => {
  const { page, world, see, goTo, inspect, button } = await openWindow(({ project }) =>
    writeFiles(project, { '.vscode/settings.json': 'old\n' }),
  );
  await world.approve(world.project, 'sandboxed');
  const agent = await world.connect({ name: 'claude-code' });
  const run = (command, extra) => agent.call('shell_run', { command, ...extra });
  const { port } = await mockServer();
  await goTo('Roots');
  const answer = async (waiting, text, name) => {
    await see(text);
    await inspect(`roots-${name}`);
    await page.locator('.request button').last().click();
    return waiting;
  };

  const fetching = run(`curl -s --noproxy '' localhost:${port}`);
  expect((await answer(fetching, `localhost:${port}`, 'host')).stdout.text).toBe('from outside');
  await button(`Remove localhost:${port}`).waitFor();
  await answer(run('echo new > .vscode/settings.json'), /^\+?new$/, 'held');
  await expect.poll(() => readText(world.project, '.vscode/settings.json')).toBe('new\n');
  const outside = run('touch ../outside', { unsandboxed: true });
  expect((await answer(outside, 'touch ../outside', 'command')).exit_code).toBe(0);

  const server = `require('http').createServer().listen(0, function () { console.log('port', this.address().port) })`;
  const job = await agent.call('job_start', {
    command: `node -e "${server}"`,
    wait_for: 'port \\d+',
  });
  await goTo('Jobs');
  await see(`localhost:${/\d+/.exec(job.output_tail)[0]}`);
  await inspect('jobs-port');
  expect(await page.getByRole('option').count()).toBe(1);
  await agent.call('job_kill', { job_id: job.job_id });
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
