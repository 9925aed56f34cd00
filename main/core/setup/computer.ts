import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** What set-up needs to know about the computer and the person's session on it. */
export interface Computer {
  platform: NodeJS.Platform;
  home: string;
  env: Record<string, string | undefined>;
}

export function thisComputer(): Computer {
  return { platform: process.platform, home: homedir(), env: process.env };
}

/** The XDG specification has a relative path ignored. */
export function xdgConfigFolder({ home, env }: Computer): string {
  const given = env['XDG_CONFIG_HOME'];
  return given && path.isAbsolute(given) ? given : path.join(home, '.config');
}

/** Where desktop apps keep their settings. */
export function appDataFolder(computer: Computer): string {
  const { platform, home, env } = computer;
  if (platform === 'win32') return env['APPDATA'] || path.join(home, 'AppData', 'Roaming');
  if (platform === 'darwin') return path.join(home, 'Library', 'Application Support');
  return xdgConfigFolder(computer);
}

export function localAppDataFolder({ home, env }: Computer): string {
  return env['LOCALAPPDATA'] || path.join(home, 'AppData', 'Local');
}

export function pathFolders({ env }: Computer): string[] {
  const folders = (env['PATH'] ?? '').split(path.delimiter);
  return folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.resolve(folder));
}

/** Every program of this name on PATH, in the order that a shell tries them. */
export function programsOnPath(computer: Computer, name: string): string[] {
  const endings = computer.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return pathFolders(computer)
    .flatMap((folder) => endings.map((ending) => path.join(folder, name + ending)))
    .filter(isProgram);
}

export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
