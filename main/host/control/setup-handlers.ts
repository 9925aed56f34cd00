import type { Handlers } from '../../contract/control/method.ts';
import type { PreferenceState, setupMethods } from '../../contract/control/setup.ts';
import { preferencesSchema } from '../../contract/preferences.ts';
import { CommandOnPath } from '../../core/setup/command-on-path.ts';
import { thisComputer, withLoginEnvironment, type Computer } from '../../core/setup/computer.ts';
import { thisInstallation } from '../../core/setup/own-command.ts';
import { startAtLogin, type StartAtLogin } from '../../core/setup/start-at-login.ts';
import { findDesktopLaunch } from '../../ipc/desktop-launch.ts';
import type { Services } from '../wiring/services.ts';
import { clientHandlers } from './client-handlers.ts';

export function setupHandlers(services: Services): Handlers<Omit<typeof setupMethods, 'isPaused'>> {
  const { stateFolder, desktop, preferences, events } = services;
  let computer: Promise<Computer> | undefined;
  const findComputer = (): Promise<Computer> => (computer ??= withLoginEnvironment(thisComputer()));
  const installation = thisInstallation(stateFolder);
  const announce = (): void => void events.emit('settings');
  const onPath = async (): Promise<CommandOnPath> =>
    new CommandOnPath(await findComputer(), installation);
  const atLogin = async (): Promise<StartAtLogin> =>
    startAtLogin({
      computer: await findComputer(),
      installation,
      app: findDesktopLaunch(stateFolder),
      loginItem: desktop?.loginItem,
    });
  const preferenceState = (): PreferenceState => ({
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
    getPreferences: preferenceState,
    setPreferences({ values }) {
      preferences.set(values);
      announce();
      return preferenceState();
    },
  };
}
