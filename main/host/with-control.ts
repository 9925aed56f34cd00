import type { Control } from '../contract/control/control.ts';
import { prepareStateFolder } from '../ipc/state-folder.ts';
import { lockOrConnect } from './election.ts';

/** Runs `work` against the running host or, with none, against the state folder itself. */
export async function withControl<Result>(
  folder: string,
  work: (control: Control) => Promise<Result>,
): Promise<Result> {
  const stateFolder = prepareStateFolder(folder);
  const election = await lockOrConnect(stateFolder);
  if ('remote' in election)
    return work(election.remote.control).finally(() => election.remote.close());

  try {
    const { withLocalControl } = await import('./local-control.ts');
    return await withLocalControl(stateFolder, work);
  } finally {
    election.lock.release();
  }
}
