import type { Installation } from '../core/setup/own-command.ts';
import { appFolder } from '../link/desktop-launch.ts';

export function thisInstallation(stateFolder: string): Installation {
  const isElectron = process.versions['electron'] !== undefined;
  return { appFolder, runtime: process.execPath, isElectron, stateFolder };
}
