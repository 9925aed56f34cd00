import type { Control } from '../../contract/control.ts';
import { prepareStateFolder } from '../../link/state-folder.ts';
import { claimOrDial } from '../election.ts';
import { createControl } from './control.ts';

/** Runs `work` against the running host or, with none, against the state folder itself. */
export async function withControl<Result>(
  folder: string,
  work: (control: Control) => Promise<Result>,
): Promise<Result> {
  const stateFolder = prepareStateFolder(folder);
  const claimed = await claimOrDial(stateFolder);
  if ('remote' in claimed)
    return work(claimed.remote.control).finally(() => claimed.remote.close());

  try {
    const { openServices } = await import('../services.ts');
    const { storedHandlers } = await import('./stored-handlers.ts');
    const services = await openServices(stateFolder);
    return await work(createControl(storedHandlers(services))).finally(() => services.close());
  } finally {
    claimed.lock.release();
  }
}
