import path from 'node:path';
import { appFolder, builtFile } from '../../platform/app-files.ts';
import { launchScript, ownAppImage } from '../../platform/app-image.ts';
import { Failure } from '../../platform/errors.ts';
import { realPathOf } from '../../platform/paths.ts';
import { programOnPath, type Computer } from './computer.ts';

/** How this copy of Deckhand is installed and run. */
export interface Installation {
  /** The checkout, the npm package, or the packaged app's `app.asar`. */
  appFolder: string;
  /** Node, or Electron. */
  runtime: string;
  isElectron: boolean;
  stateFolder: string;
}

export interface Command {
  program: string;
  args: string[];
  variables: Record<string, string>;
}

const asNode = { ELECTRON_RUN_AS_NODE: '1' };
const temporaryFolders = /[\\/](_npx|AppTranslocation|fnm_multishells)[\\/]/;

export function thisInstallation(stateFolder: string): Installation {
  const isElectron = process.versions['electron'] !== undefined;
  return { appFolder, runtime: process.execPath, isElectron, stateFolder };
}

/** A way to run `deckhand` that needs no shell and no PATH, and still works after a restart. */
export function ownCommand(computer: Computer, installation: Installation): Command {
  const { appFolder: folder, runtime, isElectron } = installation;
  if (ownAppImage(computer.env, runtime)) {
    return { ...launchScript(ownScript(installation), computer.env, runtime), variables: asNode };
  }
  if (folder.endsWith('.asar') && computer.platform !== 'win32') {
    const launcher = path.join(path.dirname(folder), 'bin', 'deckhand');
    return { program: launcher, args: [], variables: {} };
  }
  const args = [ownScript(installation)];
  if (isElectron) return { program: runtime, args, variables: asNode };
  return { program: stableNodePath(computer, runtime), args, variables: {} };
}

export function ownScript(installation: Installation): string {
  return builtFile('deckhand.cjs', installation.appFolder);
}

/** What a process needs to find the state folder: nothing, if that is the usual one. */
export function stateVariables(
  { home }: Computer,
  { stateFolder }: Installation,
): Record<string, string> {
  const isUsual = realPathOf(stateFolder) === realPathOf(path.join(home, '.deckhand'));
  return isUsual ? {} : { DECKHAND_HOME: realPathOf(stateFolder) };
}

/** No config may point to a copy that npx or macOS will delete. */
export function assertPermanentInstall({ appFolder: folder }: Installation): void {
  if (!temporaryFolders.test(folder)) return;
  throw new Failure(
    'unsupported',
    `Deckhand is running from a temporary folder (${folder}). Install it, or move it to Applications, first.`,
  );
}

/** Homebrew and its like keep Node in a folder named for its version, and link to that from PATH. */
function stableNodePath(computer: Computer, runtime: string): string {
  const link = programOnPath(computer, 'node');
  return link && !temporaryFolders.test(link) && realPathOf(link) === runtime ? link : runtime;
}
