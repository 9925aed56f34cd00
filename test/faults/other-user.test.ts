import { chmodSync, mkdirSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { readText } from '../support/files.ts';
import { write } from '../support/steps.ts';
import { createWorld } from '../support/world.ts';
import { report } from './rig/run.ts';

const otherUser = path.join(import.meta.dirname, 'fixtures/other-user.cjs');

test.for([
  ['in the state folder', 'state'],
  ['in a folder of its own', 'long'.repeat(30)],
])('another OS user gets nothing, with the socket %s', async ([where, name], { skip }) => {
  skip(process.getuid?.() !== 0, 'becoming another user takes root');
  // As careless a start as there can be: no umask, and a state folder that is open to all.
  const world = createWorld();
  const state = (world.env.DECKHAND_HOME = path.join(world.folder, name));
  mkdirSync(state);
  chmodSync(state, 0o777);
  chmodSync(world.folder, 0o755);
  const command = ['sh', '-c', 'umask 0; exec "$@"', 'sh', ...world.command];
  const agent = await world.connect({ command });
  await world.approve(world.project);
  await agent.change([write('public', '')]);

  const attempts = [
    ['connect', JSON.parse(readText(state, 'host.json')).address],
    ['list', state],
    ['write', path.join(state, 'host.json.new')],
    ...readdirSync(state, { recursive: true }).map((each) => ['read', path.join(state, each)]),
  ];
  const control = ['read', path.join(world.project, 'public')];
  const { stdout } = await execa(process.execPath, [
    otherUser,
    JSON.stringify([control, ...attempts]),
  ]);
  expect(JSON.parse(stdout)).toEqual(['allowed', ...attempts.map(() => 'EACCES')]);
  report(`Another OS user, socket ${where}`, { 'attempts, all refused': attempts.length });
});
