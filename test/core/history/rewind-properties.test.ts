import { mkdirSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sized } from '../../faults/rig/run.ts';
import { snapshot } from '../../support/files.ts';
import { byHand } from '../../support/history.ts';
import { commandProject } from '../../support/processes.ts';
import { write } from '../../support/steps.ts';
import { writeFiles } from '../../support/world.ts';

const name = fc.constantFrom('a', 'b', 'd', 'a/x', 'd/x', 'd/e', 'd/e/y', 'x.log', 'new/deep/z');
const text = fc.constantFrom('', 'one', 'two', 'one and two');
const rules = fc.constantFrom('', '*.log', 'd/', 'unsaved/', 'unsaved/\nx', '*\n!.gitignore');

const script = fc.oneof(
  fc
    .tuple(name, text)
    .map(([to, content]) => `mkdir -p $(dirname ${to}); printf '${content}' > ${to}`),
  fc.tuple(name, text).map(([to, content]) => `printf '${content}' > tmp; mv -T tmp ${to}`),
  name.map((each) => `rm -rf ${each}`),
  fc.tuple(name, name).map(([from, to]) => `mv -T ${from} ${to}`),
  fc.tuple(name, fc.constantFrom(700, 755, 750)).map(([each, mode]) => `chmod ${mode} ${each}`),
  fc
    .tuple(name, fc.constantFrom('b', 'nowhere'))
    .map(([each, target]) => `rm -rf ${each}; ln -s ${target} ${each}`),
  name.map((each) => `rm -rf ${each}; mkdir ${each}; echo inner > ${each}/x`),
  name.map((each) => `rm -rf ${each}; echo flat > ${each}`),
  rules.map((each) => `printf '${each}\\n' > .gitignore`),
);
const scripts = fc
  .array(script, { minLength: 1, maxLength: 3 })
  .map((each) => `{ ${each.join('; ')}; } 2>/dev/null || true`);
const step = fc.oneof(
  fc
    .tuple(name, text)
    .map(([to, content]) => write(to, content, { expected_sha256: '$seen.sha256' })),
  fc.tuple(name, text).map(([to, content]) => write(to, content)),
  fc.tuple(name, name).map(([from, to]) => ({ op: 'move', path: from, to })),
  name.map((each) => ({ op: 'delete', path: each, expected_sha256: '$seen.sha256' })),
);
const action = fc.oneof(
  fc.record({ command: scripts }),
  fc.record({ byHand: scripts }),
  fc.record({ step }),
);

/** Files that are never saved, or not until the rules change. No action touches them. */
const neverSaved = { 'unsaved/keep': 'mine', 'node_modules/keep': 'mine' };

test('a rewind to any point gives that tree, and undoing it gives the present back', async () => {
  const { world } = await commandProject();
  const seen = { runs: 0, exact: 0 };
  const property = fc.property(
    fc.array(action, { minLength: 2, maxLength: 10, size: 'max' }),
    async (actions) => {
      const root = `${world.project}/run${(seen.runs += 1)}`;
      mkdirSync(`${root}/.git`, { recursive: true });
      writeFiles(root, {
        a: 'a',
        b: 'b',
        'd/x': 'x',
        'd/e/y': 'y',
        '.gitignore': 'unsaved/\n',
        ...neverSaved,
      });
      const agent = await world.connect({ cwd: root });
      const newest = async () =>
        (await world.control('listHistory', { project: root, includeReads: true, limit: 1 }))
          .entries[0];
      const points = [];
      for (const { command, byHand: outside, step: change } of actions) {
        // A command is a point to come back to, and closes any outside change before it.
        await agent.call('shell_run', { command: 'true' });
        points.push({ ref: (await newest()).ref, tree: snapshot(root) });
        if (command) await agent.call('shell_run', { command });
        else if (outside) byHand(world, outside, root);
        else
          await agent.change([
            ...(change.expected_sha256 ? [{ id: 'seen', op: 'sha256', path: change.path }] : []),
            change,
          ]);
      }

      const present = snapshot(root);
      for (const { ref, tree } of points) {
        const result = await world.control('undo', { ref, scope: 'since' });
        // What a folder held while it was ignored cannot come back, which the result must say.
        const named = result.notRestored.map((each) => each.path);
        const isVouchedFor = ([each]) =>
          !named.some((it) => `${each}/`.startsWith(`${it}/`) || it.startsWith(`${each}/`));
        const vouchedFor = (files) =>
          Object.fromEntries(Object.entries(files).filter(isVouchedFor));
        expect(vouchedFor(snapshot(root))).toEqual(vouchedFor(tree));
        expect(Object.keys(snapshot(root))).toEqual(
          expect.arrayContaining(Object.keys(neverSaved)),
        );
        const mayLose = actions.some((each) =>
          (each.command ?? each.byHand)?.includes('.gitignore'),
        );
        expect(mayLose ? [] : named).toEqual([]);
        if (named.length === 0) seen.exact += 1;
        if (result.restored.length + result.removed.length > 0)
          await world.control('undo', { ref: result.ref, scope: 'entry' });
        expect(snapshot(root)).toEqual(present);
      }
      await agent.close();
    },
  );
  await fc.assert(property, {
    seed: Number(process.env.FAULTS_SEED ?? 13),
    numRuns: sized(15, 400),
  });
  expect(seen.exact).toBeGreaterThan(seen.runs);
});
