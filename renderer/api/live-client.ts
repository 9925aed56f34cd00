import { QueryClient } from '@tanstack/react-query';
import type { Topic } from '../../main/contract/control/control.ts';
import type { MethodName } from './call.ts';

const timeline: MethodName[] = ['listHistory', 'getEntries', 'getEntry', 'listChanges'];
const outdatedBy: Record<Topic, MethodName[]> = {
  roots: [
    'listRoots',
    'listUnapprovedProjects',
    'listRefusals',
    'status',
    'listProjects',
    'listRecordings',
  ],
  requests: ['status', 'listUnapprovedProjects', 'listScreenshotAccess'],
  pause: ['status'],
  connections: ['status', 'listUnapprovedProjects', 'listRoots', 'listProjects'],
  activity: ['status'],
  history: [...timeline, 'listHistoryFilters', 'getSession'],
  expired: timeline,
  recording: ['listRecordings'],
  jobs: ['listJobs', 'status'],
  network: ['listNetworkRules'],
  locks: ['listLocks'],
  projects: ['listProjects', 'listSecrets'],
  settings: ['listClients', 'getStartAtLogin', 'getCommandOnPath', 'getPreferences'],
};

/** A cache of the host's answers, which asks again when the host says that they have changed. */
export function createLiveClient(): QueryClient {
  // The host is local, so being offline is no reason to wait, and a failure will not pass.
  const client = new QueryClient({
    defaultOptions: { queries: { networkMode: 'always', retry: false } },
  });
  window.deckhand.onChange((topics) => {
    for (const name of new Set(topics.flatMap((topic) => outdatedBy[topic]))) {
      void client.invalidateQueries({ queryKey: [name] });
    }
  });
  // Client configs and folders change without the host hearing of it.
  window.addEventListener('focus', () => void client.invalidateQueries());
  return client;
}
