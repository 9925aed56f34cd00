import path from 'node:path';
import Sqlite from 'better-sqlite3';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { covers, levels } from '../../../main/contract/access.ts';
import { Approvals } from '../../../main/core/access/approvals.ts';
import { sortGrants } from '../../../main/core/access/effective-level.ts';
import { FolderRequests } from '../../../main/core/access/folder-requests.ts';
import { Reach } from '../../../main/core/access/reach.ts';
import { migrations } from '../../../main/core/store/migrations/all.ts';
import { openStore } from '../../../main/host/wiring/services.ts';
import { prepareStateFolder } from '../../../main/ipc/state-folder.ts';
import { isInside } from '../../../main/platform/paths.ts';
import { throwawayComputer } from '../../support/setup.ts';
import { writeFiles } from '../../support/world.ts';

const projectNames = ['code/shop', 'code/lib', 'code/lib/plugin', 'other'];
const folderNames = ['code', 'code/shop/vendor', 'code/lib/src', ...projectNames];

/** Nested folders, and connections in each project, in none, and launched on a folder. */
function arrange() {
  const { folder } = throwawayComputer();
  const at = (name) => path.join(folder, name);
  for (const name of folderNames)
    writeFiles(at(name), { [projectNames.includes(name) ? '.git/HEAD' : 'a']: '' });
  const caller = (client, project, workingFolder = project ?? '/', namedFolders = []) => ({
    client,
    project,
    workingFolder,
    namedFolders,
  });
  const callers = [
    ...projectNames.map((name) => caller('cli', at(name))),
    caller('cli', at('code')),
    caller('cli', at('code/lib'), at('code/lib/src')),
    caller('desk', undefined),
    caller('named', undefined, '/', [at('code/lib')]),
  ];
  return { at, callers, folders: folderNames.map(at), projects: projectNames.map(at) };
}

test('each step changes access only as its own words say', async () => {
  const { at, callers, folders, projects } = arrange();
  const store = openStore(prepareStateFolder(at('state')));
  onTestFinished(() => store.database.close());
  store.database.sql('PRAGMA synchronous = OFF').run();
  const { grants, refusals, requests } = store;
  const approvals = new Approvals(store);
  const folderRequests = new FolderRequests({ ...store, approvals });

  const table = () =>
    callers.flatMap((caller) =>
      folders.map((folder) => ({ caller, folder, level: grants.reachOf(caller).levelAt(folder) })),
    );
  /** Whether a sentence that begins this way is about the connection. */
  const isNamed = (caller, sentence) => {
    const project = /^Agents working in (.*?):/.exec(sentence)?.[1];
    const places = [caller.project && caller.workingFolder, ...caller.namedFolders];
    if (project) return places.some((each) => each && isInside(project, each));
    return sentence.startsWith('All agents') || sentence.startsWith(`${caller.client} (`);
  };

  function checkGrant({ effects }, folder, level, changed) {
    const saysLimit = effects.some((each) => each.includes('get at most'));
    const unsaid = changed.filter(
      (change) =>
        !isInside(folder, change.folder) ||
        !(isNamed(change.caller, effects[0]) || saysLimit) ||
        (covers(change.level, change.before) && !covers(level, change.level)),
    );
    expect(unsaid).toEqual([]);
  }

  const grantee = fc.constantFrom(
    { kind: 'own' },
    { kind: 'own' },
    { kind: 'everyone' },
    { kind: 'client', name: 'desk' },
    ...projects.map((name) => ({ kind: 'project', name })),
  );
  const step = fc.record({
    action: fc.constantFrom('grant', 'grant', 'revoke', 'revokeAll', 'allow', 'refuse'),
    folder: fc.constantFrom(...folders),
    caller: fc.constantFrom(...callers.filter(({ namedFolders }) => namedFolders.length === 0)),
    level: fc.constantFrom(...levels),
    grantee,
  });

  async function answer({ caller, folder, level }, changes, isAllowed) {
    if (!grants.reachOf(caller).hasLevel(folder, level))
      folderRequests.raise({ caller, folder, level, purpose: '' });
    const [request] = requests.list();
    if (!request) return;
    const plan = requests.get(request.id).plan({});
    const held = grants.reachOf(caller).levelAt(folder);
    await (isAllowed ? requests.allow(request.id, {}) : requests.refuse(request.id));
    checkGrant(plan, folder, level, changes());
    expect(grants.reachOf(caller).levelAt(folder)).toBe(isAllowed ? level : held);
    expect(changes().length > 0).toBe(isAllowed);
    expect(requests.list()).toEqual([]);
  }

  function revoke(folder, who, changes) {
    const refused = refusals.list();
    try {
      approvals.planRevoke({ folder, grantee: who }).apply();
    } catch (error) {
      if (error.code !== 'not_found') throw error;
    }
    const wrong = changes().filter(
      (it) => !covers(it.before, it.level) || !isInside(folder, it.folder),
    );
    expect(wrong).toEqual([]);
    expect(refusals.list()).toEqual(refused);
  }

  const actions = {
    grant(input, changes) {
      const plan = approvals.planGrant(input);
      plan.apply();
      checkGrant(plan, input.folder, input.level, changes());
    },
    revoke: (input, changes) => revoke(input.folder, input.grantee, changes),
    revokeAll: (input, changes) => revoke(input.folder, undefined, changes),
    allow: (input, changes) => answer(input, changes, true),
    refuse: (input, changes) => answer(input, changes, false),
  };

  async function run(input) {
    const before = table();
    const refusedElsewhere = () => refusals.list().filter(({ folder }) => folder !== input.folder);
    const refused = refusedElsewhere();
    await actions[input.action](input, () =>
      table()
        .map((cell, index) => ({ ...cell, before: before[index].level }))
        .filter((cell) => cell.level !== cell.before),
    );
    expect(refusedElsewhere()).toEqual(refused);
  }

  await fc.assert(
    fc.property(fc.array(step, { minLength: 8, maxLength: 25 }), async (steps) => {
      grants.replace([], () => store.database.sql('DELETE FROM refusals').run());
      for (const each of steps) await run(each);
    }),
    { seed: 12, numRuns: 150 },
  );
});

test('the roots of 0.1.0 become grants that give everyone the level that they had', async () => {
  const { callers, folders, projects } = arrange();

  /** As the manual of 0.1.0 has it: the innermost root decides, in the roots that one reaches. */
  function oldLevel(roots, caller, folder) {
    const { project, client, workingFolder, namedFolders } = caller;
    const around = roots.filter((root) => isInside(root.path, folder));
    const isOwn = (root) =>
      (project && isInside(root.path, workingFolder)) ||
      root.shared ||
      root.scopes.includes(project ?? client);
    const isReached =
      namedFolders.length === 0
        ? around.some(isOwn)
        : namedFolders.some(
            (named) =>
              isInside(named, folder) &&
              around.some((root) => isInside(root.path, named) || isOwn(root)),
          );
    return isReached
      ? around.toSorted((a, b) => a.path.length - b.path.length).at(-1).level
      : 'none';
  }

  const root = fc.record({
    path: fc.constantFrom(...folders),
    level: fc.constantFrom(...levels),
    shared: fc.constantFrom(0, 0, 0, 1),
    scopes: fc.subarray([...projects, 'desk'], { maxLength: 2 }),
  });
  await fc.assert(
    fc.property(fc.uniqueArray(root, { selector: (each) => each.path }), (roots) => {
      const sqlite = new Sqlite(':memory:');
      for (const migration of migrations.slice(0, 4)) sqlite.exec(migration);
      const insert = sqlite.prepare('INSERT INTO roots VALUES (?, ?, ?, ?)');
      for (const each of roots)
        insert.run(each.path, each.level, each.shared, JSON.stringify(each.scopes));
      migrations[4](sqlite);
      const grants = sortGrants(sqlite.prepare('SELECT * FROM grants').all());
      sqlite.close();
      for (const caller of callers) {
        const reach = new Reach(grants, caller);
        expect(folders.map((folder) => reach.levelAt(folder))).toEqual(
          folders.map((folder) => oldLevel(roots, caller, folder)),
        );
      }
    }),
    { seed: 12, numRuns: 400 },
  );
});
