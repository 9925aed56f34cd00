import { isNewer, version } from '../platform/version.ts';
import { connectControl, type RemoteControl } from './control-client.ts';
import { backgroundLaunches, startHost } from './start-host.ts';

/** Connects to a host of this version or a newer one. If none runs, it starts one, which takes over. */
export async function reachHost(
  stateFolder: string,
  launchesFor = backgroundLaunches,
): Promise<RemoteControl> {
  async function connect(): Promise<RemoteControl | undefined> {
    const remote = await connectControl(stateFolder);
    if (!remote || !isNewer(version, remote.host.version)) return remote;
    remote.close();
    return undefined;
  }
  return (await connect()) ?? startHost(stateFolder, launchesFor(stateFolder), connect);
}
