import { expect } from 'vitest';
import { inDatabase } from '../../support/database.ts';
import { readText, snapshot } from '../../support/files.ts';
import { replace, write } from '../../support/steps.ts';
import { writeFiles } from '../../support/world.ts';
import { directConnection } from './direct-connection.ts';
import { startHost } from './probed-host.ts';
import { range } from './run.ts';

/** Whether the journal has a batch that was begun and not ended. Reading it mends nothing. */
export function hasOpenBatch(world) {
  const open = "SELECT 1 FROM entries WHERE status = 'applying'";
  return inDatabase(world, (sqlite) => sqlite.prepare(open).get()) !== undefined;
}

/** Leaves the project as a host does that is killed with some files new and some old. */
export async function leaveHalfABatch(world) {
  const names = range(60).map((index) => `f${100 + index}`);
  writeFiles(world.project, Object.fromEntries(names.map((name) => [name, 'old'])));
  const before = snapshot(world.project);
  const steps = [...names.map((name) => replace(name, 'old', 'new')), write('made/for/it', '')];
  const request = { steps, idempotency_key: 'half' };
  const host = await startHost(world, { env: { KILL_AT_RENAME: '30' } });
  expect(await (await directConnection(world))?.batch(request)).toBeUndefined();
  await host.ended;
  expect(new Set(names.map((name) => readText(world.project, name)))).toEqual(
    new Set(['new', 'old']),
  );
  return { before, request };
}
