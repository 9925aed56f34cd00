import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { zstdDecompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readText } from '../../support/files.ts';
import { recordedProject } from '../../support/history.ts';
import { replace } from '../../support/steps.ts';

async function withNeighbour(files) {
  const started = await recordedProject(files);
  const neighbour = started.world.makeProject('neighbour', { a: 'old' });
  await started.world.approve(neighbour);
  const agent = await started.world.connect({ cwd: neighbour });
  const { details_ref: theirs } = await agent.change([replace('a', 'old', 'new')]);
  return { ...started, neighbour, theirs };
}

test("a project over its share loses its own oldest content, and not another's", async () => {
  const { world, control, edit, undo, theirs } = await withNeighbour({
    big: `v0 ${randomBytes(750_000).toString('base64')}`,
  });
  await control('setPreferences', { values: { undoMegabytes: 8 } });
  const refs = [];
  for (let index = 0; index < 36; index += 1)
    refs.push(await edit([replace('big', `v${index} `, `v${index + 1} `)]));

  await expect.poll(async () => (await control('getEntry', { ref: refs[0] })).canUndo).toBe(false);
  const stored = () =>
    readdirSync(`${world.state}/undo`).reduce(
      (sum, name) =>
        sum + (statSync(`${world.state}/undo/${name}`, { throwIfNoEntry: false })?.size ?? 0),
      0,
    );
  await expect.poll(stored).toBeLessThan(11 * 2 ** 20);
  await expect(undo(refs[0])).rejects.toThrow('no longer kept');
  expect((await undo(refs.at(-1))).restored).toEqual(['big']);
  expect((await undo(theirs)).restored).toEqual(['a']);
});

test('`history --forget` leaves no trace of a project in the state folder', async () => {
  const { world, project, agent, sh, edit, undo, entries, neighbour, theirs } = await withNeighbour(
    { 'PRIVATE-name': 'PRIVATE text' },
  );
  await edit([replace('PRIVATE-name', 'text', 'words')]);
  await sh('echo PRIVATE output; rm PRIVATE-name');
  await agent.call('job_start', { command: 'echo PRIVATE log', wait_ms: 30_000 });
  await expect.poll(() => entries({ status: 'running' })).toEqual([]);
  expect((await world.cli('history', '--forget', project)).exitCode).toBe(1);
  expect((await world.cli('history', '--forget', project, '--yes')).exitCode).toBe(0);

  const traces = readdirSync(world.state, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => {
      const bytes = readFileSync(file);
      return (
        path.basename(path.dirname(file)) === 'undo' ? zstdDecompressSync(bytes) : bytes
      ).includes('PRIVATE');
    });
  expect(traces).toEqual([]);
  await undo(theirs);
  expect(readText(neighbour, 'a')).toBe('old');
  expect(await undo(await sh('touch again'))).toMatchObject({ removed: ['again'] });
});
