import { expect, test } from 'vitest';
import { desktopWorld } from '../../support/desktop-world.ts';
import { fixture, mountedTools, mountWorld, writeManifest } from '../../support/mounts.ts';

const [trustItem, refuseItem] = [-2, -1];

test('a person trusts one entry and refuses another from the tray', async () => {
  const { desktop, world: plain } = await desktopWorld();
  const world = mountWorld(plain);
  writeManifest(world.project, { wanted: fixture(), unwanted: fixture({ notes: world.notes }) });
  await world.approve(world.project, 'full');
  const agent = await world.connect();
  expect(await mountedTools(agent)).toEqual([]);
  await desktop.clickTrayItem(0, trustItem);
  await expect.poll(() => mountedTools(agent)).toEqual(['mcp__wanted__echo']);
  await desktop.clickTrayItem(0, refuseItem);
  await expect.poll(async () => (await world.servers()).unwanted.problem).toContain('refused');
  expect(world.noted()).toEqual([]);
});
