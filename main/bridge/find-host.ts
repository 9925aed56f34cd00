import type { Socket } from 'node:net';
import { connectToHost } from '../ipc/connect.ts';
import { readHostInfo } from '../ipc/host-info.ts';
import type { BridgePreamble } from '../ipc/preamble.ts';
import { backgroundLaunches, startHost } from '../ipc/start-host.ts';
import { isNewer } from '../platform/version.ts';

const handoverTimeoutMs = 15_000;
const handoverPollMs = 20;

export class HostStopped extends Error {
  override message =
    'Deckhand is stopped. Ask the user to open it again, or to run `deckhand start`.';
}

/**
 * Connects to the host, and starts one if none runs, unless the user stopped it while this bridge
 * was connected.
 */
export async function findHost(
  stateFolder: string,
  preamble: BridgePreamble,
  isFirst: boolean,
): Promise<Socket> {
  await waitForHandover(stateFolder);

  // Only a bridge that has just started replaces an older host, or two versions could fight.
  const connect = async (): Promise<Socket | undefined> => {
    const connection = await connectToHost(stateFolder, preamble);
    if (!connection || !isFirst || !isNewer(preamble.version, connection.host.version))
      return connection?.socket;
    connection.socket.destroy();
    return undefined;
  };
  const socket = await connect();
  if (socket) return socket;
  if (!isFirst && readHostInfo(stateFolder)?.state === 'stopped') throw new HostStopped();

  return startHost(stateFolder, backgroundLaunches(stateFolder), connect);
}

async function waitForHandover(stateFolder: string): Promise<void> {
  for (;;) {
    const info = readHostInfo(stateFolder);
    if (info?.state !== 'handover' || Math.abs(Date.now() - info.at) > handoverTimeoutMs) return;
    await new Promise((resolve) => setTimeout(resolve, handoverPollMs));
  }
}
