import { fork } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { snapshot } from '../support/files.ts';
import { read, replace, undo, write } from '../support/steps.ts';
import { approvedProject, writeFiles } from '../support/world.ts';
import { dice, range, report, sized, tally } from './rig/run.ts';

const names = range(8).map((index) => `deep/f${index}`);
const filesOf = (content) => Object.fromEntries(names.map((name) => [name, content]));

test('a folder swapped for a symlink lets nothing out and nothing in', async () => {
  const { world, agent, project } = await approvedProject();
  const [folder, outside] = [path.join(project, 'folder'), path.join(world.folder, 'outside')];
  writeFiles(folder, filesOf('x inside'));
  // The same names, so that a step that went astray would find what it expects.
  writeFiles(outside, { ...filesOf('x inside'), 'deep/f0': 'x PRIVATE', 'deep/PRIVATE': 'x' });
  const stamps = () =>
    ['.', 'deep', ...names].map((name) => statSync(path.join(outside, name)).ctimeMs);
  const before = [snapshot(outside), stamps()];
  const swapper = fork(path.join(import.meta.dirname, 'fixtures/swapper.cjs'), [folder, outside], {
    silent: true,
    execArgv: [],
  });
  onTestFinished(() => void swapper.kill());
  const swaps = text(swapper.stdout);
  const { below, pick } = dice('swaps');
  const { counts, count } = tally();
  let last = { details_ref: 'none' };

  const some = () => `folder/${pick(names)}`;
  const batches = [
    () => range(1 + below(4)).map(() => replace(some(), 'x', 'x+')),
    (round) => [write(`folder/deep/new-${round}/file`, ''), replace(some(), 'x', 'x+')],
    (round) => [{ op: 'copy', path: some(), to: `copy-${round}` }, read(`copy-${round}`)],
    (round) => [{ op: 'mkdir', path: `folder/empty-${round}` }],
    () => [undo(last)],
    () => [read('folder/deep/f0')],
    () => [
      { op: 'grep', pattern: 'x', glob: 'folder/**' },
      { op: 'glob', pattern: 'folder/deep/*' },
    ],
  ];
  const rounds = sized(400, 3000);
  for (const round of range(rounds)) {
    const receipt = await agent.change(pick(batches)(round), { max_bytes: 100_000 });
    expect(JSON.stringify(receipt)).not.toContain('PRIVATE');
    if (receipt.status === 'completed') last = receipt;
    count(receipt.status ?? receipt.code);
  }
  swapper.disconnect();
  report('Folder swapped for a symlink', {
    batches: rounds,
    swaps: Number(await swaps),
    ...counts,
  });
  await swaps;

  expect([snapshot(outside), stamps()]).toEqual(before);
  expect(readdirSync(project, { recursive: true }).filter((name) => name.endsWith('.tmp'))).toEqual(
    [],
  );
  expect(counts.completed).toBeGreaterThan(0);
  expect(counts.preflight_failed).toBeGreaterThan(0);
});
