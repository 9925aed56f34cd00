import { app } from 'electron';
import { capture } from './desktop/capture.ts';
import {
  configureApp,
  isInBackground,
  quitWithHost,
  refuseUnsandboxed,
  reportFailedStart,
} from './desktop/lifecycle.ts';
import { loginItem } from './desktop/login-item.ts';
import { announceFailedJobs, announceRequests } from './desktop/notifications.ts';
import { openPreferenceFile } from './desktop/preference-file.ts';
import { createTray } from './desktop/tray.ts';
import { unlessUpgraded } from './desktop/upgrade.ts';
import { showWindow } from './desktop/window.ts';
import { becomeHost } from './host/host.ts';
import { recordDesktopLaunch } from './link/desktop-launch.ts';
import { findStateFolder, prepareStateFolder } from './link/state-folder.ts';

async function start(): Promise<void> {
  const stateFolder = prepareStateFolder(findStateFolder());
  configureApp(stateFolder);
  await app.whenReady();
  refuseUnsandboxed();

  const isBackground = isInBackground();
  const open = unlessUpgraded(showWindow);
  const show = (): void => open(host);
  const elected = await becomeHost(stateFolder, {
    loginItem,
    openPreferenceFile,
    capture,
    show,
  });
  if ('remote' in elected) {
    if (!isBackground) await elected.remote.control('show', {});
    return app.exit();
  }
  const { host } = elected;
  quitWithHost(host);
  recordDesktopLaunch(stateFolder);
  createTray(host);
  if (!isBackground) show();
  announceRequests(host, show);
  announceFailedJobs(host, show);
}

start().catch(reportFailedStart);
