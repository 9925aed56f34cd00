import path from 'node:path';
import { expect, test } from 'vitest';
import { readText } from '../support/files.ts';
import { filesHolding, fixture, manifestOf, trust, writeManifest } from '../support/mounts.ts';
import { oauthServer } from '../support/remote-server.ts';
import { openWindow } from '../support/window.ts';
import { writeFiles } from '../support/world.ts';

test('a remote server is added, signed in to, called by two clients, found in History and removed', async () => {
  const server = await oauthServer();
  const { page, world, button, inDialog, see, goTo, inspect } = await openWindow(
    ({ env, folder, project }) => {
      // The system's way to the browser, which here follows the redirect at once.
      writeFiles(folder, {
        'bin/xdg-open': { content: '#!/bin/sh\nexec curl -sL "$1"\n', mode: 0o755 },
      });
      env.PATH = `${path.join(folder, 'bin')}:${env.PATH}`;
      writeFiles(project, {
        '.mcp.json':
          '{"mcpServers": {"db": {"command": "npx", "args": ["db-server"], "env": {"DB_TOKEN": "hunter2"}}}}',
      });
    },
  );
  await world.approve(world.project, 'write');
  await goTo('Projects');
  await button('Add a server').click();
  await page
    .getByRole('textbox', { name: /address/ })
    .fill(`"web": { "url": "${server.url}", "headers": { "X-Api-Key": "hunter2-key" } }`);
  await button('Import db').waitFor();
  await inspect('projects-add');
  await button('Add and test').click();
  await see('Needs sign-in');
  expect(readText(manifestOf(world.project))).toContain('${secret:web.X_API_KEY}');
  await inspect('projects-sign-in');
  await button('Sign in to web').click();
  await see('2 tools');

  for (const name of ['claude-code', 'codex']) {
    const agent = await world.connect({ name });
    expect((await agent.call('mcp__web__echo', { from: name })).isError).toBe(false);
    server.access.clear();
  }
  await goTo('History');
  await page.getByText('web: echo').first().click();
  await see('{"from":"codex"}');
  await inspect('history-call');

  await goTo('Projects');
  await page.getByText('Tools and more').click();
  await page.getByRole('switch', { name: 'admin is on' }).waitFor();
  await inspect('projects-details');
  await button('Remove web').click();
  await inDialog('Remove').click();
  await see('No project has servers yet');
  await expect
    .poll(() => filesHolding(world.folder, ['hunter2-key', ...server.issued]))
    .toEqual([]);
});

test('each server has one row with its real state, and a way on', async () => {
  const { page, world, button, see, goTo, inspect } = await openWindow();
  await world.approve(world.project, 'full');
  const servers = {
    hanging: fixture({ gate: '/none', stderr: 'Waiting for the database' }),
    down: fixture({ exit: 3 }),
    keyed: fixture({}, { env: { A: '${secret:KEY}' } }),
  };
  writeManifest(world.project, servers);
  await trust(world);
  const args = Array.from({ length: 12 }, (_, index) => `--option-${index}`);
  writeManifest(world.project, {
    ...servers,
    off: fixture({}, { args, env: { NODE_OPTIONS: '--no-warnings' }, disabled: true }),
  });
  await Promise.all([world.connect(), world.connect()]);
  await goTo('Projects');
  await see(/^Starting, for \d+ s/);
  await see('Waiting for the database');
  await button('Restart hanging').waitFor();
  expect(
    await page
      .getByRole('group', { name: 'down', exact: true })
      .getByText(/^(Down|Failed)/)
      .count(),
  ).toBe(1);
  await inspect('projects-trouble');
  await page.getByLabel('The value of KEY').fill('hunter2');
  await button('Save KEY').click();
  await page.getByRole('group', { name: 'keyed', exact: true }).getByText('Running').waitFor();

  await button('Review off').click();
  await see('Sets NODE_OPTIONS');
  await button('Trust off').click();
  await button('Trust off').waitFor({ state: 'detached' });
  await page.getByRole('switch', { name: 'off is on' }).click();
  await page.getByRole('group', { name: 'off', exact: true }).getByText('Running').waitFor();
});
