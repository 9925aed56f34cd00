import type { Control } from '../contract/control/control.ts';
import { reachHost } from '../ipc/reach-host.ts';
import { prepareStateFolder } from '../ipc/state-folder.ts';
import { isNewer, version } from '../platform/version.ts';
import { lockOrConnect } from './election.ts';

/** Runs `work` against the running host or, with none, against the state folder itself. */
export async function withControl<Result>(
  folder: string,
  work: (control: Control) => Promise<Result>,
): Promise<Result> {
  const stateFolder = prepareStateFolder(folder);
  const election = await lockOrConnect(stateFolder);
  if ('remote' in election) {
    let { remote } = election;
    // An older host would read this version's requests in its own way.
    if (isNewer(version, remote.host.version)) {
      remote.close();
      remote = await reachHost(stateFolder);
    }
    return work(remote.control).finally(() => remote.close());
  }

  try {
    const { withLocalControl } = await import('./local-control.ts');
    return await withLocalControl(stateFolder, work);
  } finally {
    election.lock.release();
  }
}
