import { expect, test } from 'vitest';
import { filteredRows } from '../../../main/core/files/batches/row-store.ts';
import { inDatabase } from '../../support/database.ts';
import { modeOf, readBytes, readText } from '../../support/files.ts';
import { replace, undo } from '../../support/steps.ts';
import { approvedProject, createWorld } from '../../support/world.ts';

const hourMs = 3_600_000;

test('keys and rows last a day, and undo data a week', async () => {
  const { world, agent, project } = await approvedProject({ a: 'x', b: 'x' });
  const append = (by, name) => by.change([replace(name, 'x', '+x')], { idempotency_key: name });
  const [dayOld, weekOld] = [await append(agent, 'a'), await append(agent, 'b')];
  await world.cli('stop');
  inDatabase(world, (sqlite) => {
    const age = sqlite.prepare('UPDATE entries SET created_at = created_at - ? WHERE key = ?');
    age.run(25 * hourMs, 'a');
    age.run(8 * 24 * hourMs, 'b');
  });

  const later = await world.connect();
  await expect
    .poll(async () => (await later.read([undo(weekOld)], { dry_run: true })).code)
    .toBe('expired');
  expect((await later.call('ops_result', { details_ref: dayOld.details_ref })).code).toBe(
    'released',
  );
  expect((await later.change([undo(dayOld)])).status).toBe('completed');
  expect((await append(later, 'b')).deduplicated).toBe(false);
  expect([readText(project, 'a'), readText(project, 'b')]).toEqual(['x', '++x']);
});

test('filters are answered from the index alone', async () => {
  const world = createWorld();
  await world.approve(world.project);
  const filter = {
    batch: 1,
    step_ids: '[]',
    operations: '[]',
    states: '[]',
    queries: '[]',
    prefix: '',
  };
  const plan = inDatabase(world, (sqlite) =>
    sqlite.prepare(`EXPLAIN QUERY PLAN SELECT count(*) ${filteredRows}`).all(filter),
  );
  expect(plan[0].detail).toContain('COVERING INDEX result_rows_filters (batch=?)');
});

test('a database from a newer version is refused and left untouched', async () => {
  const world = createWorld();
  await world.approve(world.project);
  inDatabase(world, (sqlite) => sqlite.pragma('user_version = 999'));
  const before = readBytes(world.state, 'deckhand.db');
  await expect(world.connect()).rejects.toThrow('from a newer Deckhand');
  expect(await world.cli('roots', 'list')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('newer'),
  });
  expect(readBytes(world.state, 'deckhand.db').equals(before)).toBe(true);
  expect(modeOf(world.state)).toBe(0o700);
});
