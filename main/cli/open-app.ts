import { connectControl, type RemoteControl } from '../ipc/control-client.ts';
import { findDesktopLaunch } from '../ipc/desktop-launch.ts';
import { startHost } from '../ipc/start-host.ts';
import { findStateFolder } from '../ipc/state-folder.ts';
import { print } from './print.ts';
import { withProgress } from './progress.ts';

export async function openApp(): Promise<void> {
  const stateFolder = findStateFolder();
  const launch = findDesktopLaunch(stateFolder);
  if (!launch)
    throw new Error('There is no display or no Electron here. `deckhand serve` runs without them.');

  const findDesktop = async (): Promise<RemoteControl | undefined> => {
    const remote = await connectControl(stateFolder);
    remote?.close();
    return remote?.host.mode === 'desktop' ? remote : undefined;
  };
  // Started even if it runs: a newer version takes over, and the same one brings the app forward.
  await withProgress('Starting', startHost(stateFolder, [launch], findDesktop));
  print('Deckhand is in the tray.');
}
