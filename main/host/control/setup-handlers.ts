import type { Handlers } from '../../contract/control/method.ts';
import type { PreferenceSheet, setupMethods } from '../../contract/control/setup.ts';
import { preferencesSchema } from '../../contract/preferences.ts';
import { CommandOnPath } from '../../core/setup/command-on-path.ts';
import { thisComputer } from '../../core/setup/computer.ts';
import { type StartAtLogin, startAtLogin } from '../../core/setup/start-at-login.ts';
import { findDesktopLaunch } from '../../link/desktop-launch.ts';
import { thisInstallation } from '../installation.ts';
import type { Services } from '../services.ts';
import { clientHandlers } from './client-handlers.ts';

export function setupHandlers(services: Services): Handlers<typeof setupMethods> {
  const { stateFolder, desktop, preferences, pause, changes } = services;
  const computer = thisComputer();
  const installation = thisInstallation(stateFolder);
  const announce = (): void => void changes.emit('settings');
  const onPath = new CommandOnPath(computer, installation);
  const atLogin = (): StartAtLogin =>
    startAtLogin({
      computer,
      installation,
      app: findDesktopLaunch(stateFolder),
      loginItem: desktop?.loginItem,
    });
  const sheet = (): PreferenceSheet => ({
    file: preferences.file,
    values: preferences.values,
    defaults: preferencesSchema.parse({}),
  });

  return {
    ...clientHandlers(stateFolder, announce),
    getStartAtLogin: () => atLogin().get(),
    setStartAtLogin: ({ isOn }) => atLogin().set(isOn).finally(announce),
    getCommandOnPath: () => onPath.get(),
    setCommandOnPath: ({ isOn }) => onPath.set(isOn).finally(announce),
    getPreferences: sheet,
    async setPreferences({ values }) {
      await preferences.set(values);
      announce();
      return sheet();
    },
    isPaused: () => pause.isOn,
  };
}
