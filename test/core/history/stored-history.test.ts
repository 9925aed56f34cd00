import { expect, onTestFinished, test } from 'vitest';
import { fileEntry } from '../../../main/core/disk/entry.ts';
import { journal } from '../../../main/core/files/batches/journal.ts';
import { entrySql } from '../../../main/core/history/describe-entry.ts';
import { walkSql } from '../../../main/core/history/find-entries.ts';
import { lastChangeSql } from '../../../main/core/timeline/change-store.ts';
import { ContentWriter } from '../../../main/core/timeline/content-writer.ts';
import { openServices, openStore } from '../../../main/host/wiring/services.ts';
import { prepareStateFolder } from '../../../main/ipc/state-folder.ts';
import { throwawayComputer } from '../../support/setup.ts';
import { writeFiles } from '../../support/world.ts';

async function open(stateFolder = throwawayComputer().installation.stateFolder) {
  const services = await openServices(openStore(prepareStateFolder(stateFolder)));
  onTestFinished(() => services.close().finally(() => services.database.close()));
  return services;
}

test('with 100,000 entries, paging misses none and a search lets other work in', async () => {
  const { database, history } = await open();
  database
    .sql(
      `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
     INSERT INTO entries (id, ref, kind, project, created_at, status, is_changing, position, facts)
     SELECT i, 'ref' || i, 'batch', '/r', ?, 'completed', 1, 0, '{"client":"c","root":"/r"}' FROM n`,
    )
    .run(Date.now());
  database
    .sql(
      `INSERT INTO changes SELECT id, id, '/r/file-' || id || '.ts', 's1', 'write_text', 0, '{}', '{}' FROM entries`,
    )
    .run();

  const found = [];
  for (let before; before !== null;) {
    const { entries, next } = await history.list({ search: '777.ts', limit: 30, before });
    found.push(...entries.map(({ id }) => id));
    before = next;
  }
  expect(found).toEqual(Array.from({ length: 100 }, (_, index) => 99_777 - index * 1000));

  let writes = 0;
  const writer = setInterval(
    () => (writes += database.sql('REPLACE INTO pause VALUES (1, 1 || 1)').run().changes),
  );
  const { entries } = await history
    .list({ search: 'file-1.ts' })
    .finally(() => clearInterval(writer));
  expect(entries).toMatchObject([{ ref: 'ref1', paths: ['file-1.ts'] }]);
  expect(writes).toBeGreaterThan(1);
});

const noFilter = {
  folder: null,
  kind: null,
  status: null,
  client: null,
  file: null,
  onlyFailures: 0,
};
const walkValues = { ...noFilter, word0: '%a%', sep: '/', before: 9 };

test.each([
  ['changes only', walkSql(false, ['a']), [walkValues], 'entries_changing'],
  ['reads too', walkSql(true, ['a']), [walkValues], 'INTEGER PRIMARY KEY'],
  ['the count of changes', entrySql.changeCount, [{ id: 1 }], 'changes_by_entry'],
  ['changed paths', entrySql.changedPaths, [1], 'changes_by_entry'],
  ['read paths', entrySql.rowPaths, [1], 'result_rows_filters'],
  ['the last change of a file', lastChangeSql, ['/a'], 'changes_by_path'],
])('the query for %s uses an index', async (_, sql, values, index) => {
  const { database } = await open();
  const plan = database.sql(`EXPLAIN QUERY PLAN ${sql}`).all(...values);
  const text = plan.map(({ detail }) => detail).join('\n');
  expect(text).toContain(index);
  expect(text).not.toMatch(/SCAN (entries|changes|result_rows)/);
});

test('a file that recovery had to leave comes first, and says what to check', async () => {
  const { home, installation } = throwawayComputer();
  const dying = await openServices(openStore(prepareStateFolder(installation.stateFolder)));
  const [before, after] = await Promise.all(
    ['old', 'new'].map((text) => fileEntry(Buffer.from(text), {})),
  );
  const changes = ['a', 'b'].map((name) => ({
    path: `${home}/${name}`,
    before,
    after,
    stepId: name,
    operation: 'write_text',
  }));
  const facts = { root: home, demands: {}, steps: 2 };
  const batch = {
    ref: 'abc',
    kind: 'batch',
    project: home,
    session: null,
    isChanging: true,
    facts,
  };
  await journal(dying, batch, changes, new ContentWriter(dying.timeline.content));
  await dying.close();
  dying.database.close();
  writeFiles(home, { a: 'new', b: 'by hand' });

  const { history } = await open(installation.stateFolder);
  expect(await history.detail('abc')).toMatchObject({
    status: 'interrupted',
    counts: { unknown: 1 },
    rows: [
      { path: 'b', state: 'unknown', advice: expect.stringContaining('compare it') },
      { path: 'a', state: 'rolled_back', advice: null },
    ],
  });
  expect((await history.undo({ ref: 'abc', scope: 'entry' })).conflicts).toMatchObject([
    { path: 'b', since: 'changed', by: null },
  ]);
});
