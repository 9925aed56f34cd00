import path from 'node:path';
import { expect, test } from 'vitest';
import { fixtureIn, mountedTools, trust, writeManifest } from '../support/mounts.ts';
import { controlOf } from '../support/processes.ts';
import { openWindow } from '../support/window.ts';
import { writeFiles } from '../support/world.ts';

test('a double click answers one request, and a quiet project is approved with one click', async () => {
  const { page, world, inspect, button, inDialog, see, goTo } = await openWindow();
  const [shop, lib, docs] = ['shop', 'lib', 'docs'].map((name) => world.makeProject(name));
  await goTo('Roots');
  const waiting = [];
  for (const cwd of [shop, lib]) {
    const agent = await world.connect({ cwd, name: 'claude-code' });
    waiting.push(agent.call('shell_run', { command: 'true # npm test' }));
    await see(`asks for sandboxed access to ${path.basename(cwd)}`);
  }
  await world.connect({ cwd: docs, name: 'codex' });
  await see('It wants to run: true # npm test');
  await see('docs (codex)');
  await inspect('roots-requests');

  const allow = button('Allow sandboxed').first();
  await allow.click({ trial: true });
  const { x, y } = await allow.boundingBox();
  await page.mouse.click(x + 9, y + 9);
  await page.getByText('access to shop').first().waitFor({ state: 'detached' });
  await page.mouse.click(x + 9, y + 9, { clickCount: 2 });
  expect((await waiting[0]).exit_code).toBe(0);
  expect((await world.status()).requests).toMatchObject([{ folder: lib }]);
  await button('Refuse').click();
  await waiting[1];

  await button('Allow sandboxed in docs').click();
  await button('Let others into docs').click();
  await page
    .getByRole('dialog')
    .getByRole('combobox', { name: 'For' })
    .selectOption({ label: `Agents working in ${shop}` });
  await see(`Agents working in ${shop}: read access to ${docs}.`);
  await inDialog('Save').click();
  await button('Agents working in shop in docs: read').waitFor();
  await inspect('roots-grants');

  await button('Let others into docs').click();
  await inDialog('Save').click();
  await see('Every agent, in every project');
  await inDialog('Cancel').click();
  await button('Revoke docs for Agents working in shop').click();
  await see(`Agents working in ${shop}: no more access to ${docs}.`);
  await inspect('roots-revoke');
  await inDialog('Revoke').click();
  await button('Agents working in shop in docs: read').waitFor({ state: 'detached' });
  const roots = JSON.parse((await world.cli('roots', 'list', '--json')).stdout);
  expect(roots[0].grants).toMatchObject([{ folder: docs, kind: 'own', level: 'sandboxed' }]);
});

test('a preference is saved on leaving the view or the window, and its default comes back', async () => {
  const { app, page, world, button, see, goTo, inspect } = await openWindow(({ home }) =>
    writeFiles(home, { '.codex/config.toml': '[mcp_servers.deckhand]\nenabled = false\n' }),
  );
  await button('Switch on Codex').waitFor();
  expect((await world.cli('clients', 'list')).stdout).toMatch(/codex +switched off/);
  const control = await controlOf(world);
  const stored = async () => (await control('getPreferences', {})).values.secretFiles;
  const field = page.getByRole('textbox', { name: 'Secret files' });

  await field.fill('first');
  await page.keyboard.press('Control+1');
  await expect.poll(stored).toEqual(['first']);
  await goTo('Settings');
  await button('Restore the default of: Secret files').click();
  await see(/^Saved$/);
  expect(await stored()).toContain('.env');
  await inspect('settings-saved');

  await field.fill('second');
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close());
  await expect.poll(stored).toEqual(['second']);
});

test('a running job stays in sight, its text is copied, and a pause says that it runs on', async () => {
  const { app, page, world, button, inDialog, see, goTo, inspect } = await openWindow();
  await world.approve(world.project, 'full');
  const agent = await world.connect();
  const server = { name: 'dev server', command: 'echo listening; sleep 60', pty: true };
  const { job_id } = await agent.call('job_start', server);
  await agent.call('job_start', { command: 'true', wait_ms: 30_000 });
  await goTo('Jobs');
  await see(/^listening/);
  expect(await page.getByRole('option').first().textContent()).toContain('dev server');

  await page.locator('.xterm-screen').dblclick({ position: { x: 20, y: 6 } });
  await page.keyboard.press('Control+c');
  await expect.poll(() => app.evaluate(({ clipboard }) => clipboard.readText())).toBe('listening');
  expect((await agent.call('job_status', { job_id })).running).toBe(true);

  await button('Pause all').click();
  await see('All agents are paused. 1 job is still running.');
  await inspect('jobs-paused');
  await button('Kill 1 job').click();
  await inDialog('Kill').click();
  await see(/^All agents are paused\.$/);
});

test('a blocked server has a button that lets it run', async () => {
  const { world, button, see, goTo } = await openWindow();
  writeManifest(world.project, { s: fixtureIn(world.project) });
  await world.approve(world.project, 'write');
  await trust(world);
  const agent = await world.connect();
  await goTo('Projects');
  await see('is not approved for commands.');
  await button('Allow sandboxed in project').click();
  await expect.poll(() => mountedTools(agent)).toEqual(['mcp__s__echo']);
});
