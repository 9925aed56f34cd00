import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execaNode } from 'execa';
import { inCache, repository } from '../locations.ts';
import { TaskError } from '../task-error.ts';
import { ensureCachedFolder } from './cached-folder.ts';
import { copyCondaElectron } from './conda-electron.ts';

export interface ElectronRuntime {
  folder: string;
  executable: string;
  version: string;
  /** Lets a bridge started with it find this Electron. */
  env: { ELECTRON_OVERRIDE_DIST_PATH: string };
}

const EXECUTABLES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'Electron.app/Contents/MacOS/Electron',
  win32: 'electron.exe',
};

/** Finds an Electron, fetching one if need be: the official build, else conda-forge's. */
export async function ensureElectron(): Promise<ElectronRuntime> {
  const folder = process.env.ELECTRON_OVERRIDE_DIST_PATH || (await fetchElectron());
  const executable = join(folder, EXECUTABLES[process.platform] ?? 'electron');
  if (!existsSync(executable)) throw new TaskError(`Electron is missing: expected ${executable}.`);
  const version = (await readFile(join(folder, 'version'), 'utf8')).trim();
  return { folder, executable, version, env: { ELECTRON_OVERRIDE_DIST_PATH: folder } };
}

async function fetchElectron(): Promise<string> {
  const electronPackage = join(repository, 'node_modules/electron');
  const official = join(electronPackage, 'dist');
  const fallback = inCache('electron');
  // A cached fallback means that the download failed before; delete it to try again.
  if (existsSync(fallback) && !existsSync(official)) return fallback;

  if (!existsSync(official)) console.log('Downloading Electron');
  const download = await execaNode(join(electronPackage, 'install.js'), { reject: false });
  if (!download.failed) return official;

  await ensureCachedFolder(fallback, copyCondaElectron);
  return fallback;
}
