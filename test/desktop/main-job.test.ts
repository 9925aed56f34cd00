import { cpSync, globSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { packagedApp, repository } from '../../scripts/locations.ts';
import { desktopWorld } from '../support/desktop-world.ts';
import { readText, snapshot } from '../support/files.ts';
import { replace, undo } from '../support/steps.ts';

const terms = ['TODO', 'FIXME', 'HACK'];

function countByHand(project) {
  const files = globSync(['**/*', '**/.*/**', '**/.*'], { cwd: project }).filter((name) =>
    statSync(path.join(project, name)).isFile(),
  );
  return files.flatMap((name) =>
    readText(project, name)
      .split('\n')
      .flatMap((text, index) =>
        terms
          .filter((term) => text.toUpperCase().includes(term))
          .map((term) => `${term} ${name}:${index + 1}`),
      ),
  );
}

test('the packaged app is approved from its tray, then searches, edits, resends and undoes', async () => {
  const { desktop, world } = await desktopWorld({
    command: [packagedApp.command],
    env: { ELECTRON_OVERRIDE_DIST_PATH: '' },
  });
  const { project } = world;
  const source = path.join(repository, 'node_modules/node-gyp');
  cpSync(source, project, {
    recursive: true,
    filter: (place) => !/node_modules|__pycache__/.test(path.relative(source, place)),
  });
  const before = snapshot(project);
  const agent = await world.connect();

  const searching = agent.read([{ op: 'grep_many', patterns: terms, limit: 200 }], {
    max_bytes: 1024,
  });
  await expect
    .poll(() => world.status())
    .toMatchObject({ mode: 'desktop', requests: [{ folder: project }] });
  const [request, allowWrite] = [0, -4];
  await desktop.clickTrayItem(request, allowWrite);
  const found = await searching;
  expect(found).toMatchObject({ status: 'completed' });

  const hits = [];
  for (let offset = 0; offset !== null;) {
    const page = await agent.call('ops_result', {
      details_ref: found.details_ref,
      offset,
      limit: 20,
    });
    hits.push(...page.items);
    offset = page.next_offset;
  }
  expect(new Set(hits.map((hit) => hit.query))).toEqual(new Set(terms));
  expect(hits.map((hit) => `${hit.query} ${hit.path}:${hit.line}`).toSorted()).toEqual(
    countByHand(project).toSorted(),
  );

  const files = [
    ...new Set(hits.filter((hit) => hit.value.includes('TODO')).map((hit) => hit.path)),
  ];
  const steps = files.map((name) => replace(name, 'TODO', 'TODO(later)', { replace_all: true }));
  const edited = await agent.change(steps, { idempotency_key: 'later' });
  const after = snapshot(project);
  expect(files.length).toBeGreaterThan(5);
  expect(
    Object.keys(after)
      .filter((name) => after[name] !== before[name])
      .toSorted(),
  ).toEqual(files.toSorted());

  expect(await agent.change(steps, { idempotency_key: 'later' })).toEqual({
    ...edited,
    deduplicated: true,
  });
  expect(snapshot(project)).toEqual(after);
  expect((await agent.change([undo(edited)])).details_total).toBe(files.length);
  expect(snapshot(project)).toEqual(before);
});
