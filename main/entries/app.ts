import { app, shell } from 'electron';
import type { ViewName } from '../contract/control/host.ts';
import { capture } from '../desktop/capture.ts';
import {
  assertChromiumSandbox,
  configureApp,
  isInBackground,
  quitWithHost,
  reportFailedStart,
} from '../desktop/lifecycle.ts';
import { loginItem } from '../desktop/login-item.ts';
import { announceFailedJobs, announceRequests } from '../desktop/notifications.ts';
import { openPreferenceFile } from '../desktop/preference-file.ts';
import { createTray } from '../desktop/tray.ts';
import { relaunchIfUpgraded } from '../desktop/upgrade.ts';
import { showWindow } from '../desktop/window.ts';
import { becomeHost } from '../host/host.ts';
import { recordDesktopLaunch } from '../ipc/desktop-launch.ts';
import { findStateFolder, prepareStateFolder } from '../ipc/state-folder.ts';

async function start(): Promise<void> {
  const stateFolder = prepareStateFolder(findStateFolder());
  configureApp(stateFolder);
  await app.whenReady();
  assertChromiumSandbox();

  const isBackground = isInBackground();
  const open = relaunchIfUpgraded(showWindow);
  const show = (view?: ViewName): void => open(host, view);
  const elected = await becomeHost(stateFolder, {
    loginItem,
    openPreferenceFile,
    capture,
    openBrowser: (url) => shell.openExternal(url),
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
  announceRequests(host, () => show('Roots'));
  announceFailedJobs(host, () => show('Jobs'));
}

start().catch(reportFailedStart);
