import type { Socket } from 'node:net';
import { findDesktopLaunch } from '../link/desktop-launch.ts';
import { dialHost } from '../link/dial.ts';
import { readHostNote } from '../link/host-note.ts';
import type { BridgePreamble } from '../link/preamble.ts';
import { headlessLaunch, startHost } from '../link/start-host.ts';
import { isNewer } from '../link/version.ts';

const handoverLimitMs = 15_000;
const handoverPollMs = 20;

export class HostStopped extends Error {
  override message =
    'Deckhand is stopped. Ask the user to open it again, or to run `deckhand serve`.';
}

/** Connects to the host. Starts one if need be, unless a person stopped it under this bridge. */
export async function reachHost(
  stateFolder: string,
  preamble: BridgePreamble,
  isFirst: boolean,
): Promise<Socket> {
  await waitOutHandover(stateFolder);

  // Only a bridge that has just started replaces an older host, or two versions could fight.
  const dial = async (): Promise<Socket | undefined> => {
    const line = await dialHost(stateFolder, preamble);
    if (!line || !isFirst || !isNewer(preamble.version, line.host.version)) return line?.socket;
    line.socket.destroy();
    return undefined;
  };
  const socket = await dial();
  if (socket) return socket;
  if (!isFirst && readHostNote(stateFolder)?.state === 'stopped') throw new HostStopped();

  const desktop = findDesktopLaunch(stateFolder);
  const background = desktop ? [{ ...desktop, args: [...desktop.args, '--background'] }] : [];
  return startHost(stateFolder, [...background, headlessLaunch()], dial);
}

async function waitOutHandover(stateFolder: string): Promise<void> {
  for (;;) {
    const note = readHostNote(stateFolder);
    if (note?.state !== 'handover' || Math.abs(Date.now() - note.at) > handoverLimitMs) return;
    await new Promise((resolve) => setTimeout(resolve, handoverPollMs));
  }
}
