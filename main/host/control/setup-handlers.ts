import type { Handlers } from '../../contract/control/method.ts';
import type { PreferenceSheet, setupMethods } from '../../contract/control/setup.ts';
import { preferencesSchema } from '../../contract/preferences.ts';
import { CommandOnPath } from '../../core/setup/command-on-path.ts';
import { type Computer, thisComputer, withLoginEnvironment } from '../../core/setup/computer.ts';
import { type StartAtLogin, startAtLogin } from '../../core/setup/start-at-login.ts';
import { findDesktopLaunch } from '../../link/desktop-launch.ts';
import { thisInstallation } from '../installation.ts';
import type { Services } from '../services.ts';
import { clientHandlers } from './client-handlers.ts';

export function setupHandlers(services: Services): Handlers<typeof setupMethods> {
  const { stateFolder, desktop, preferences, pause, changes } = services;
  let computer: Promise<Computer> | undefined;
  const findComputer = (): Promise<Computer> => (computer ??= withLoginEnvironment(thisComputer()));
  const installation = thisInstallation(stateFolder);
  const announce = (): void => void changes.emit('settings');
  const onPath = async (): Promise<CommandOnPath> =>
    new CommandOnPath(await findComputer(), installation);
  const atLogin = async (): Promise<StartAtLogin> =>
    startAtLogin({
      computer: await findComputer(),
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
    ...clientHandlers(stateFolder, findComputer, announce),
    getStartAtLogin: async () => (await atLogin()).get(),
    setStartAtLogin: async ({ isOn }) => (await atLogin()).set(isOn).finally(announce),
    getCommandOnPath: async () => (await onPath()).get(),
    setCommandOnPath: async ({ isOn }) => (await onPath()).set(isOn).finally(announce),
    getPreferences: sheet,
    async setPreferences({ values }) {
      await preferences.set(values);
      announce();
      return sheet();
    },
    isPaused: () => pause.isOn,
  };
}
