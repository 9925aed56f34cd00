import { homedir } from 'node:os';
import path from 'node:path';
import { findProgram } from '../exec/process/find-program.ts';
import { readLoginEnvironment } from '../exec/process/login-environment.ts';

/** What set-up needs to know about the computer and the user's session on it. */
export interface Computer {
  platform: NodeJS.Platform;
  home: string;
  env: Record<string, string | undefined>;
}

export function thisComputer(): Computer {
  return { platform: process.platform, home: homedir(), env: process.env };
}

/** An app that a client or a launcher started lacks what the user's profile sets, such as CODEX_HOME. */
export async function withLoginEnvironment(computer: Computer): Promise<Computer> {
  const { platform, home, env } = computer;
  if (platform === 'win32') return computer;
  const login = await readLoginEnvironment(home, env['SHELL']);
  const PATH = [login['PATH'], env['PATH']].filter(Boolean).join(path.delimiter);
  return { platform, home, env: { ...login, ...env, PATH } };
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

export function programOnPath({ env, home }: Computer, name: string): string | undefined {
  return findProgram(name, env, home);
}
