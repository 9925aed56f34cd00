import { app, type Settings } from 'electron';
import type { AppLaunch, LoginItem } from '../core/setup/start-at-login.ts';

export const loginItem: LoginItem = {
  isOn: (launch) => app.getLoginItemSettings(settingsFor(launch)).openAtLogin,
  set: (launch, openAtLogin) => app.setLoginItemSettings({ ...settingsFor(launch), openAtLogin }),
};

/** Windows tells entries apart by these, and Electron quotes them. macOS ignores them. */
function settingsFor({ program, args }: AppLaunch): Settings {
  return { path: program, args };
}
