import path from 'node:path';
import { expect, test } from 'vitest';
import { fixture, mounted, processesWith } from '../../support/mounts.ts';
import { controlOf, uniqueSleep } from '../../support/processes.ts';
import { read, write } from '../../support/steps.ts';
import { approvedProject, createWorld } from '../../support/world.ts';

/** Two projects under one folder, each with an agent. */
async function twoProjects() {
  const world = createWorld();
  const [shop, lib] = ['code/shop', 'code/lib'].map((name) => world.makeProject(name, { a: 'A' }));
  const [inShop, inLib] = await Promise.all([shop, lib].map((cwd) => world.connect({ cwd })));
  return { world, code: path.dirname(shop), shop, lib, inShop, inLib };
}

async function levelOf(agent, root) {
  if (!(await agent.change([write('new', '')], { root, dry_run: true })).isError) return 'write';
  return (await agent.read([read('a')], { root })).isError ? 'none' : 'read';
}

test("allowing a library's own agent to write leaves another project reading", async () => {
  const { world, lib, inShop, inLib } = await twoProjects();
  await inShop.read([read('a')], { root: lib });
  await world.allow('folder');
  await inLib.change([write('b', '')]);
  expect(await world.request('folder')).toMatchObject({ level: 'write', purpose: 'change b' });
  await world.allow('folder');
  expect([await levelOf(inLib, lib), await levelOf(inShop, lib)]).toEqual(['write', 'read']);
});

test("letting another project read leaves the folder's own level and job alone", async () => {
  const { world, code, shop, lib, inShop, inLib } = await twoProjects();
  await world.approve(lib, 'sandboxed');
  const { job_id } = await inLib.call('job_start', { command: 'sleep 60' });
  await world.approve(lib, 'read', '--for', shop);
  expect([await levelOf(inLib, lib), await levelOf(inShop, lib)]).toEqual(['write', 'read']);

  await world.cli('roots', 'remove', lib, '--for', shop);
  expect([await levelOf(inLib, lib), await levelOf(inShop, lib)]).toEqual(['write', 'none']);
  expect((await inLib.call('job_status', { job_id })).running).toBe(true);

  // The same where the folder has its level from the one around it.
  await world.approve(code, 'sandboxed');
  await world.cli('roots', 'remove', lib);
  await world.approve(lib, 'read', '--for', shop);
  expect([await levelOf(inLib, lib), await levelOf(inShop, lib)]).toEqual(['write', 'read']);
  await inLib.call('job_kill', { job_id });
});

test('revoking a folder that limited a wider grant closes it, to commands too', async () => {
  const { world, code, shop, inShop, inLib } = await twoProjects();
  await world.approve(code, 'sandboxed');
  await world.approve(shop, 'read');
  expect((await world.cli('roots', 'remove', shop)).stdout).toContain('no more access');
  expect([await levelOf(inShop, shop), await levelOf(inLib, shop)]).toEqual(['none', 'none']);
  expect((await inLib.call('shell_run', { command: 'cat ../shop/a' })).exit_code).toBe(1);
  const found = await inLib.read([{ op: 'grep', pattern: 'A' }], { root: code });
  expect(found.preview.map((row) => row.path)).toEqual(['lib/a']);

  await world.cli('roots', 'remove', code);
  expect((await world.cli('roots', 'list', '--json')).stdout).toBe('[]');
});

test("a refusal has a level, and outlives a change to the folder's other grants", async () => {
  const { world, lib, inShop } = await twoProjects();
  const run = () => inShop.call('shell_run', { command: 'npm test', cwd: lib });
  await run();
  const request = await world.request('folder');
  expect(request.purpose).toBe('run: npm test');
  await world.cli('refuse', request.id);

  await world.approve(lib, 'full');
  await world.approve(lib, 'read');
  expect((await run()).error).toContain('The user refused "sandboxed"');
  const writing = await inShop.change([write('b', '')], { root: lib });
  expect(writing.error).toContain('This call needs "write"');
  await world.allow('folder');
  expect((await run()).error).toContain('The user refused "sandboxed"');
});

test('a request that grows is a new one, and what was not allowed still waits', async () => {
  const { world, shop, inShop } = await twoProjects();
  await inShop.read([read('a')]);
  const first = await world.request('folder');
  await inShop.call('shell_run', { command: 'true' });
  const waiting = async () => (await world.status()).requests.map(({ level }) => level);
  expect(await waiting()).toEqual(['sandboxed']);

  await world.cli('allow', first.id);
  expect(await levelOf(inShop, shop)).toBe('read');
  await world.allow('folder', '--access', 'write');
  expect(await waiting()).toEqual(['sandboxed']);
  await world.allow('folder');
  expect(await waiting()).toEqual([]);
  expect((await world.cli('allow', first.id)).stderr).toContain('No request');
});

test('an answer for a project inside an approved folder raises that project alone', async () => {
  const { world, code, shop, lib, inShop, inLib } = await twoProjects();
  await world.approve(code, 'read');
  await inShop.change([write('b', '')]);
  await world.allow('folder');
  const levels = [levelOf(inShop, shop), levelOf(inShop, lib), levelOf(inLib, shop)];
  expect(await Promise.all(levels)).toEqual(['write', 'read', 'read']);
});

test.each([
  ['full', (world) => [world.project, '--access', 'full'], 'all your rights'],
  ['shared', (world) => [world.project, '--access', 'read', '--shared'], 'Every agent'],
  ['home', (world) => [world.home, '--access', 'write'], 'start-up files'],
])('a grant that is %s comes with a warning first', async (_name, argsFor, warning) => {
  const world = createWorld();
  const { stdout } = await world.cli('roots', 'add', ...argsFor(world));
  expect(stdout.split('\n')[0]).toMatch(new RegExp(`^Warning: .*${warning}`));
});

test('secret patterns protect folders, however they are typed', async () => {
  const { world, agent } = await approvedProject(
    { 'secrets/a': 'HIDDEN', 'app/Secrets/b/c': 'HIDDEN', 'secrets.md': 'open' },
    'sandboxed',
  );
  const control = await controlOf(world);
  for (const pattern of ['secrets/**', 'secrets/', 'secrets', './secrets/*', '**/secrets/']) {
    await control('setPreferences', { values: { secretFiles: [pattern] } });
    const { preview } = await agent.read(
      ['secrets/a', 'app/Secrets/b/c', 'secrets.md'].map((name) => read(name)),
    );
    expect(
      preview.map((row) => row.code),
      pattern,
    ).toEqual(['protected', 'protected', undefined]);
    const { stdout } = await agent.call('shell_run', { command: 'grep -rh . .' });
    expect(stdout.text, pattern).toBe('open\n');
  }
});

test('a pause stops servers and background commands, and says that jobs go on', async () => {
  const { world, agent } = await mounted(({ notes }) => ({ s: fixture({ notes }) }));
  await agent.call('mcp__s__echo', {});
  const sleep = uniqueSleep();
  await agent.call('shell_run', { command: `${sleep.command} &` });
  const { job_id } = await agent.call('job_start', { command: 'sleep 60' });

  expect((await world.cli('pause')).stdout).toBe('All agents are paused. 1 job is still running.');
  await expect.poll(() => processesWith(world.notes).length + sleep.count()).toBe(0);
  await world.cli('resume');
  expect((await agent.call('mcp__s__echo', {})).isError).toBe(false);
  expect((await world.cli('stop')).stdout).toContain('1 job is still running');
  await world.cli('jobs', 'kill', job_id);
});
