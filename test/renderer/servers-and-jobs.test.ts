import path from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../../scripts/locations.ts';
import { readText } from '../support/files.ts';
import { openWindow } from '../support/window.ts';
import { writeFiles } from '../support/world.ts';

const everything = path.join(
  repository,
  'node_modules/@modelcontextprotocol/server-everything/dist/index.js',
);

function manifestWith(env) {
  const mcpServers = {
    everything: { command: 'node', args: [everything, 'stdio'], env },
    legacy: { type: 'ws', url: 'http://127.0.0.1:9/' },
  };
  return { '.agents/mcp.json': JSON.stringify({ mcpServers }, null, 2) };
}

test('by keyboard: trust a server, see what changed in it, and switch it off and on', async () => {
  const { page, world, press, inspect, button, inDialog, see, goTo } = await openWindow();
  const project = world.makeProject('storefront', manifestWith({ MODE: 'test' }));
  await world.approve(project, 'full');
  const agent = await world.connect({ cwd: project, name: 'claude-code' });
  const hasEcho = async () =>
    (await agent.client.listTools()).tools.some(({ name }) => name === 'mcp__everything__echo');
  await goTo('Projects');
  await see('Not trusted yet');
  await see('Broken');
  expect(await hasEcho()).toBe(false);
  await press(button('Trust everything'));
  await expect.poll(hasEcho).toBe(true);
  await press(page.locator('summary').first());
  await see(/^echo$/);
  await inspect('projects-full');

  writeFiles(project, manifestWith({ MODE: '${DEPLOY_TOKEN:-none}' }));
  await see(/^\+.*DEPLOY_TOKEN/);
  await inspect('projects-changed');
  await press(button('Trust everything'));
  await expect.poll(hasEcho).toBe(true);

  const before = readText(project, '.agents/mcp.json');
  await press(page.getByRole('switch', { name: 'everything is on' }), 'Space');
  await press(inDialog('Off for everyone'));
  await expect.poll(hasEcho).toBe(false);
  await press(page.getByRole('switch', { name: 'everything is on', checked: false }), 'Space');
  await expect.poll(hasEcho).toBe(true);
  expect(readText(project, '.agents/mcp.json')).toBe(before);

  writeFiles(project, { '.agents/mcp.json': '{\n  "mcpServers": {,\n' });
  await see(/line 2, column/);
  await inspect('projects-error');
});

test('by keyboard: type into a job, kill it, free a lock, and grant screenshots', async () => {
  const { page, world, press, inspect, button, inDialog, see, goTo } = await openWindow();
  const project = world.makeProject('storefront');
  await world.approve(project, 'full');
  const agent = await world.connect({ cwd: project, name: 'claude-code' });
  const failed = await agent.call('job_start', {
    name: 'tests',
    command: 'echo "1 test failed" >&2; exit 1',
  });
  await agent.call('job_wait', { job_id: failed.job_id });
  // The first escape code asks for the cursor's position. The window must not answer it again.
  const command = String.raw`read -s -d R -p $'\e[6n'; printf '\e[32mready\e[0m on port 5173\n'; while read -p 'name? ' name; do echo "hello, <$name>" | cat -v; done`;
  const job = await agent.call('job_start', {
    name: 'dev server',
    command,
    pty: true,
    wait_for: 'name',
  });

  await goTo('Jobs');
  await see('on port 5173');
  await press(page.getByRole('textbox', { name: 'Terminal input' }), 'A');
  await page.keyboard.type('da\n');
  await see('hello, <Ada>');
  expect((await agent.call('job_status', { job_id: job.job_id })).output_tail).toContain(
    'hello, <Ada>',
  );
  await inspect('jobs-full');
  await page.keyboard.press('Shift+Tab');
  await press(button('Kill'));
  await press(inDialog('Kill'));
  expect(await agent.call('job_wait', { job_id: job.job_id })).toMatchObject({
    running: false,
    killed_by: 'the user',
  });
  await see('Ended by');
  await press(page.getByRole('listbox'), 'ArrowDown');
  await see(/^1 test failed/);
  await inspect('jobs-error');

  await agent.call('lock_acquire', { name: 'migrations', note: 'renumbering', paths: ['db/**'] });
  await press(button('Locks'));
  await see('renumbering');
  await inspect('jobs-locks');
  await press(button('Force release migrations'));
  await press(inDialog('Force release'));
  await see('No lock is held');

  await goTo('History');
  await see('Exit 1');
  await inspect('history-commands');

  await goTo('Roots');
  const shooting = agent.call('screenshot', {});
  await press(button(/^Allow screenshots/));
  expect((await shooting).width).toBe(1280);
  await press(button('Revoke screenshots for claude-code'));
  await button('Revoke screenshots for claude-code').waitFor({ state: 'detached' });
});
