import { realpathSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { approvedProject, createWorld } from '../../support/world.ts';

test('file_lockers finds a real holder, and nobody once it has gone', async () => {
  const { agent, project } = await approvedProject({ 'held file': '' }, 'read');
  const file = path.join(project, 'held file');
  const holder = execa('sh', ['-c', 'exec sleep 100 < "$0"', file], { reject: false });
  onTestFinished(() => void holder.kill());
  const lockers = async () => (await agent.call('file_lockers', { path: file })).lockers;
  await expect.poll(lockers).toEqual([{ pid: holder.pid, app_name: 'sleep', app_type: 'process' }]);
  holder.kill();
  await holder;
  expect(await lockers()).toEqual([]);
});

test('process_list filters by name or path in any case, and shows no command line', async () => {
  const { agent } = await approvedProject({}, 'read');
  const program = realpathSync(process.execPath);
  const { processes } = await agent.call('process_list', {
    name_filter: program.toUpperCase(),
    max_results: 1000,
  });
  const own = processes.find(({ pid }) => pid === process.pid);
  expect(Object.keys(own)).toEqual(['pid', 'name', 'path', 'started_at', 'working_set_bytes']);
  expect(processes.filter((each) => each.path !== program)).toEqual([]);
  expect(own.working_set_bytes).toBeGreaterThan(10_000_000);
  expect(Math.abs(Date.parse(own.started_at) - performance.timeOrigin)).toBeLessThan(5000);
  expect(await agent.call('process_list', { max_results: 1 })).toMatchObject({
    processes: [{}],
    truncated: true,
  });
});

test('a connection that was approved nowhere learns nothing, and headless has no screen', async () => {
  const agent = await createWorld().connect();
  expect((await agent.call('process_list', {})).code).toBe('approval_required');
  expect((await agent.call('lock_acquire', { name: 'a' })).code).toBe('approval_required');
  expect(await agent.call('screenshot', {})).toMatchObject({
    code: 'unsupported',
    error: expect.stringContaining('open the app'),
  });
});
