import { levels, type Grant } from '../../contract/access.ts';
import type { ListedRoot } from '../../contract/control/access.ts';
import type { ControlMethods, ControlOutput } from '../../contract/control/control.ts';
import type { Handlers } from '../../contract/control/method.ts';
import type { Caller } from '../../core/access/caller.ts';
import { listDamage } from '../../core/store/damaged.ts';
import { isFolder } from '../../platform/paths.ts';
import type { Store } from '../wiring/services.ts';

export type StoreMethod =
  | 'setPaused'
  | 'isPaused'
  | 'listProblems'
  | 'listRoots'
  | 'listRefusals'
  | 'listUnapprovedProjects';

/** The methods that need only the store, so the command line can answer them quickly with no host. */
export function storeHandlers(store: Store): Handlers<Pick<ControlMethods, StoreMethod>> {
  const { stateFolder, grants, refusals, requests, pause, events } = store;
  const callers = new Set<Caller>();
  events.on('callerJoined', (caller) => callers.add(caller));
  events.on('callerLeft', (caller) => callers.delete(caller));

  function describeRoot([folder, ofFolder]: [string, Grant[]]): ListedRoot {
    const granted = ofFolder.filter(({ level }) => level !== 'none');
    const highest = levels.findLast((level) => granted.some((grant) => grant.level === level));
    const reaching = [...callers].filter((caller) => {
      const reach = grants.reachOf(caller);
      return reach.rootAt(folder) ?? reach.folders.some((it) => reach.rootAt(it)?.path === folder);
    });
    return {
      path: folder,
      level: ofFolder.find(({ kind }) => kind === 'own')?.level ?? highest ?? 'none',
      shared: granted.some(({ kind }) => kind === 'everyone'),
      scopes: granted
        .filter(({ kind }) => kind === 'project' || kind === 'client')
        .map(({ name }) => name)
        .toSorted(),
      missing: !isFolder(folder),
      clients: namesOf(reaching),
      grants: ofFolder,
    };
  }

  function listUnapprovedProjects(): ControlOutput<'listUnapprovedProjects'> {
    const asked = requests.list().filter((request) => request.kind === 'folder');
    const answered = new Set([...asked, ...refusals.list()].map(({ folder }) => folder));
    for (const { folder } of grants.all) answered.add(folder);
    const waiting = [...callers].filter(
      (caller) => !grants.reachOf(caller).rootAt(caller.workingFolder),
    );
    return [...Map.groupBy(waiting, ({ project }) => project)].flatMap(([project, ofProject]) =>
      project && !answered.has(project) ? { project, clients: namesOf(ofProject) } : [],
    );
  }

  return {
    setPaused: ({ paused }) => (paused ? pause.begin('The user paused all agents.') : pause.end()),
    isPaused: () => pause.isOn,
    listProblems: () => listDamage(stateFolder),
    listRoots: () => [...Map.groupBy(grants.all, ({ folder }) => folder)].map(describeRoot),
    listRefusals: () => refusals.list(),
    listUnapprovedProjects,
  };
}

function namesOf(callers: Caller[]): string[] {
  return [...new Set(callers.map(({ client }) => client))];
}
