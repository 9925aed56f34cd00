import type { Root } from '../../contract/access.ts';
import type { ControlMethods } from '../../contract/control/control.ts';
import type { Handlers } from '../../contract/control/method.ts';
import type { Caller } from '../../core/access/caller.ts';
import { listDamage } from '../../core/store/damaged.ts';
import { isFolder } from '../../platform/paths.ts';
import type { Store } from '../wiring/services.ts';

export type StoreMethod = 'setPaused' | 'isPaused' | 'listProblems' | 'listRoots' | 'listRefusals';

/** The methods that need only the store, so the command line can answer them quickly with no host. */
export function storeHandlers(store: Store): Handlers<Pick<ControlMethods, StoreMethod>> {
  const { stateFolder, roots, pause, events } = store;
  const callers = new Set<Caller>();
  events.on('callerJoined', (caller) => callers.add(caller));
  events.on('callerLeft', (caller) => callers.delete(caller));
  const clientsOf = (root: Root): string[] => {
    const reaching = [...callers].filter((caller) => roots.reachOf(caller).touches(root));
    return [...new Set(reaching.map((caller) => caller.client))];
  };

  return {
    setPaused: ({ paused }) => (paused ? pause.begin('The user paused all agents.') : pause.end()),
    isPaused: () => pause.isOn,
    listProblems: () => listDamage(stateFolder),
    listRoots: () =>
      roots.all.map((root) => ({
        ...root,
        missing: !isFolder(root.path),
        clients: clientsOf(root),
      })),
    listRefusals: () => roots.refusals(),
  };
}
