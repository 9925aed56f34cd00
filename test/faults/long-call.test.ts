import { expect, test } from 'vitest';
import { allow, fixture, mountWorld, processesWith } from '../support/mounts.ts';
import { rawBridge } from '../support/raw-bridge.ts';
import { sized } from './rig/run.ts';

const seconds = sized(2, 90);
const visits = sized(20, 200);

// One test, so that the connections fill the time that the call takes.
test('a long call reports progress and completes, while many connections leave no process', async () => {
  const world = mountWorld();
  await allow(world, { s: fixture({ notes: world.notes, stays: true }) });
  const other = world.makeProject('other');
  await allow(world, { s: fixture({ tools: ['slow'] }) }, other);
  const reports = [];
  const options = { onprogress: (report) => reports.push(report), resetTimeoutOnProgress: true };
  const long = (await world.connect({ cwd: other })).call('mcp__s__slow', { seconds }, options);

  const answered = [];
  async function visit(index) {
    const bridge = rawBridge(world);
    await bridge.handshake();
    if (index % 5 !== 0) {
      const params = { name: 'mcp__s__echo' };
      const reply = await bridge.ask({ jsonrpc: '2.0', id: 1, method: 'tools/call', params });
      answered.push(JSON.parse(reply.result.content[0].text).name);
    }
    if (index % 3 === 0) bridge.child.kill('SIGKILL');
    else bridge.child.stdin.end();
    await bridge.child;
  }
  for (let index = 0; index < visits; index += 4)
    await Promise.all([0, 1, 2, 3].map((lane) => visit(index + lane)));
  expect(answered).toEqual(Array(visits * 0.8).fill('echo'));
  await expect.poll(() => processesWith(world.notes)).toEqual([]);
  expect((await world.status()).connections).toMatchObject([{ project: other }]);

  expect(await long).toEqual({ done: true, isError: false });
  expect(reports).toEqual(
    Array.from({ length: seconds }, (_, index) => ({ progress: index + 1, total: seconds })),
  );
});
