import path from 'node:path';
import type { ToggleState } from '../../contract/control/setup.ts';
import { ownAppImage } from '../../platform/app-image.ts';
import { Failure } from '../../platform/errors.ts';
import { xdgConfigFolder, type Computer } from './computer.ts';
import { assertPermanentInstall, stateVariables, type Installation } from './own-command.ts';
import { OwnFile, signature } from './own-file.ts';

export interface AppLaunch {
  program: string;
  args: string[];
}

/** The login item of macOS or Windows, which only the desktop app can reach. */
export interface LoginItem {
  isOn(launch: AppLaunch): boolean;
  set(launch: AppLaunch, isOn: boolean): void;
}

export interface StartAtLogin {
  get(): Promise<ToggleState>;
  set(isOn: boolean): Promise<ToggleState>;
}

interface LoginDependencies {
  computer: Computer;
  installation: Installation;
  /** How to start the desktop app, if there is one here. */
  app: AppLaunch | undefined;
  loginItem: LoginItem | undefined;
}

export function startAtLogin({
  computer,
  installation,
  app,
  loginItem,
}: LoginDependencies): StartAtLogin {
  if (!app)
    return unavailable('There is no desktop here. Clients start Deckhand when they need it.');
  const launch = {
    program: ownAppImage(computer.env, installation.runtime) ?? app.program,
    args: [...app.args, '--background'],
  };
  const variables = stateVariables(computer, installation);
  if (computer.platform === 'linux')
    return autostartFile(computer, installation, launch, variables);

  if (!loginItem) return unavailable('Only the desktop app can change this.');
  if (variables['DECKHAND_HOME'])
    return unavailable(
      'A login item cannot carry DECKHAND_HOME, so it would start another Deckhand.',
    );
  if (computer.platform === 'darwin' && app.args.length > 0)
    return unavailable('On macOS only the packaged app can be a login item.');
  const get = async (): Promise<ToggleState> => ({
    isOn: loginItem.isOn(launch),
    isAvailable: true,
    filePath: null,
    note: null,
  });
  return {
    get,
    async set(isOn) {
      if (isOn) assertPermanentInstall(installation);
      loginItem.set(launch, isOn);
      return get();
    },
  };
}

function unavailable(note: string): StartAtLogin {
  return {
    get: async () => ({ isOn: false, isAvailable: false, filePath: null, note }),
    set: () => Promise.reject(new Failure('unsupported', note)),
  };
}

function autostartFile(
  computer: Computer,
  installation: Installation,
  { program, args }: AppLaunch,
  variables: Record<string, string>,
): StartAtLogin {
  const file = new OwnFile(path.join(xdgConfigFolder(computer), 'autostart', 'deckhand.desktop'));
  const settings = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  const words = [...(settings.length > 0 ? ['env', ...settings] : []), program, ...args];
  const exec = `Exec=${words.map(execWord).join(' ')}\n`;
  const entry = `# ${signature}\n[Desktop Entry]\nType=Application\nName=Deckhand\n${exec}Terminal=false\n`;

  async function get(): Promise<ToggleState> {
    const { owner, text } = await file.read();
    const { filePath } = file;
    if (owner === 'other')
      return { isOn: false, isAvailable: false, filePath, note: file.inTheWay };
    // A desktop's own settings switch an entry off with one of these lines.
    const isHidden = /^(Hidden\s*=\s*true|X-GNOME-Autostart-enabled\s*=\s*false)/m.test(text);
    const isOtherCopy = owner === 'deckhand' && !text.includes(exec);
    const note = isOtherCopy ? 'Another copy of Deckhand is set to start at login.' : null;
    return { isOn: text.includes(exec) && !isHidden, isAvailable: true, filePath, note };
  }
  return {
    get,
    async set(isOn) {
      if (isOn) assertPermanentInstall(installation);
      await file.write(isOn ? entry : undefined, 0o644);
      return get();
    },
  };
}

/** The Desktop Entry Specification escapes twice: once for the argument, and once for the value. */
function execWord(word: string): string {
  const quoted = /^[\w./=-]+$/.test(word) ? word : `"${word.replaceAll(/["`$\\]/g, '\\$&')}"`;
  return quoted
    .replaceAll('\\', '\\\\')
    .replaceAll('%', '%%')
    .replaceAll('\n', '\\n')
    .replaceAll('\r', '\\r');
}
