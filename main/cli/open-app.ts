import { dialControl, type RemoteControl } from '../host/control/dial-control.ts';
import { findDesktopLaunch } from '../link/desktop-launch.ts';
import { startHost } from '../link/start-host.ts';
import { findStateFolder } from '../link/state-folder.ts';
import { print } from './print.ts';

export async function openApp(): Promise<void> {
  const stateFolder = findStateFolder();
  const launch = findDesktopLaunch(stateFolder);
  if (!launch)
    throw new Error('There is no display or no Electron here. `deckhand serve` runs without them.');

  const reachDesktop = async (): Promise<RemoteControl | undefined> => {
    const remote = await dialControl(stateFolder);
    remote?.close();
    return remote?.host.mode === 'desktop' ? remote : undefined;
  };
  // Started even if it runs: a newer version takes over, and the same one brings the app forward.
  await startHost(stateFolder, [launch], reachDesktop);
  print('Deckhand is in the tray.');
}
