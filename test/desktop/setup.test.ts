import { expect, onTestFinished, test } from 'vitest';
import { connectAgent } from '../support/agent.ts';
import { desktopWorld } from '../support/desktop-world.ts';
import { readText } from '../support/files.ts';

test('the desktop app registers an entry that works with no Node, and starts at login', async () => {
  const { world } = await desktopWorld();
  await world.connect();
  expect((await world.status()).mode).toBe('desktop');
  const { control } = world;

  const { token } = await control('previewClient', { client: 'cursor', action: 'connect' });
  const { file } = await control('connectClient', { client: 'cursor', token });
  const { command, args, env } = JSON.parse(readText(file)).mcpServers.deckhand;
  const agent = await connectAgent({
    command: [command, ...args.slice(0, -1)],
    cwd: world.project,
    env: { HOME: world.home, PATH: '', ...env },
  });
  onTestFinished(() => agent.close());
  await expect.poll(async () => (await world.status()).connections).toHaveLength(2);
  expect((await world.cli('clients', 'list')).stdout).toMatch(/cursor +connected/);

  const { isOn, filePath } = await control('setStartAtLogin', { isOn: true });
  expect(isOn).toBe(true);
  expect(readText(filePath)).toMatch(/^Exec=.*electron.* --background$/m);
  const { values } = await control('setPreferences', { values: { undoDays: 2 } });
  expect(values.undoDays).toBe(2);
});
