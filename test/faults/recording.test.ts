import { readdirSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { inDatabase } from '../support/database.ts';
import { snapshot } from '../support/files.ts';
import { byHand } from '../support/history.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { directConnection } from './rig/direct-connection.ts';
import { hasOpenBatch } from './rig/half-batch.ts';
import { startHost } from './rig/probed-host.ts';
import { dice, inMebibytes, range, report, sized, tally } from './rig/run.ts';

async function largeProject(count) {
  const world = createWorld();
  const files = range(count).map((index) => [
    `src/${index % 40}/${index}`,
    `file ${index}\n`.repeat(50),
  ]);
  writeFiles(world.project, Object.fromEntries(files));
  await world.approve(world.project, 'full');
  return { world, before: snapshot(world.project) };
}

const run = async (world, command) => (await world.connect()).call('shell_run', { command });
const outsideChanges = async (world) =>
  (await world.control('listHistory', { kind: 'outside' })).entries;
const countRows = (world, table) =>
  inDatabase(world, (sqlite) => sqlite.prepare(`SELECT count(*) FROM ${table}`).pluck().get(), {
    readonly: true,
  });

test('kills during captures lose no file, and invent no change', async () => {
  const files = 2500;
  const { world, before } = await largeProject(files);
  async function killAt(diskCall) {
    const host = await startHost(world, { env: { KILL_AT_DISK_CALL: String(diskCall) } });
    await directConnection(world);
    await host.ended;
  }
  await killAt(3000);
  expect(countRows(world, 'snapshot_files')).toSatisfy((rows) => rows > 0 && rows < files);

  const { details_ref: ref, changed_total: total } = await run(world, 'rm -r src');
  expect([total, await outsideChanges(world)]).toEqual([files, []]);
  await world.control('undo', { ref, scope: 'entry' });
  expect(snapshot(world.project)).toEqual(before);

  await world.cli('stop');
  byHand(world, 'for file in src/*/*; do echo more >> $file; done');
  await killAt(3000);
  await run(world, 'true');
  await world.control('undo', { ref, scope: 'since' });
  expect(snapshot(world.project)).toEqual(before);
});

test('a rewind of thousands of files is all or nothing across kills', async () => {
  const files = sized(2000, 30_000);
  const { world, before } = await largeProject(files);
  const agent = await world.connect();
  const { details_ref: ref } = await agent.call('shell_run', {
    command:
      'rm -r src/1*; rm src/2*/*; sed -i s/file/FILE/ src/3/*; mkdir new; touch new/{1..200}',
  });
  await agent.close();
  await world.cli('stop');
  const wrecked = snapshot(world.project);
  const { below } = dice('rewind');
  const { counts, count } = tally();

  for (let kills = sized(2, 10); kills > 0; kills -= 1) {
    const host = await startHost(world, { env: { KILL_AT_RENAME: String(20 + below(files / 4)) } });
    await expect(world.control('undo', { ref, scope: 'since' })).rejects.toThrow('went away');
    await host.ended;
    if (hasOpenBatch(world) && !isDeepStrictEqual(snapshot(world.project), wrecked))
      count('left half done');
    await world.control('listHistory');
    expect(snapshot(world.project)).toEqual(wrecked);
  }
  const host = await startHost(world);
  await world.control('undo', { ref, scope: 'since' });
  expect(snapshot(world.project)).toEqual(before);
  expect(counts['left half done']).toBeGreaterThan(1);
  expect(await outsideChanges(world)).toEqual([]);
  report('Kills during a rewind', {
    files,
    ...counts,
    'peak resident memory, MiB': inMebibytes((await host.memory()).peak),
  });
});

test('a flood of changes while the host is stopped is recorded whole', async () => {
  const { world, before } = await largeProject(100);
  const host = await startHost(world);
  const agent = await world.connect();
  const { details_ref: ref } = await agent.call('shell_run', { command: 'mkdir flood' });
  // Each file gives several events, and the kernel keeps 16,384.
  const files = sized(9000, 60_000);
  host.child.kill('SIGSTOP');
  byHand(world, `cd flood; seq ${files} | xargs touch; echo last > ../src/0/0; rm ../src/1/1`);
  host.child.kill('SIGCONT');
  expect(readdirSync(`${world.project}/flood`)).toHaveLength(files);

  const result = await world.control('undo', { ref, scope: 'since' });
  expect([result.removed.length, result.restored]).toEqual([files, ['src/0/0', 'src/1/1']]);
  expect(snapshot(world.project)).toEqual(before);
  report('A flood of changes', { files });
});
