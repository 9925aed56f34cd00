import { connectControl, type RemoteControl } from '../ipc/control-client.ts';
import { backgroundLaunches, startHost } from '../ipc/start-host.ts';
import { findStateFolder } from '../ipc/state-folder.ts';
import { withProgress } from './progress.ts';

/** Connects to the host, and starts one if none runs. */
export async function reachHost(launchesFor = backgroundLaunches): Promise<RemoteControl> {
  const stateFolder = findStateFolder();
  const connect = (): Promise<RemoteControl | undefined> => connectControl(stateFolder);
  return (
    (await connect()) ??
    withProgress('Starting', startHost(stateFolder, launchesFor(stateFolder), connect))
  );
}
