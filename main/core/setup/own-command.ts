import path from 'node:path';
import { launchScript, ownAppImage } from '../../base/app-image.ts';
import { builtFile } from '../../base/built-file.ts';
import { realPathOf } from '../access/paths.ts';
import { Failure } from '../failure.ts';
import { type Computer, programOnPath } from './computer.ts';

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
const fleetingFolders = /[\\/](_npx|AppTranslocation|fnm_multishells)[\\/]/;

/** A way to run `deckhand` that needs no shell and no PATH, and still works after a restart. */
export function ownCommand(computer: Computer, installation: Installation): Command {
  const { appFolder, runtime, isElectron } = installation;
  if (ownAppImage(computer.env, runtime)) {
    return { ...launchScript(ownScript(installation), computer.env, runtime), variables: asNode };
  }
  if (appFolder.endsWith('.asar') && computer.platform !== 'win32') {
    const launcher = path.join(path.dirname(appFolder), 'bin', 'deckhand');
    return { program: launcher, args: [], variables: {} };
  }
  const args = [ownScript(installation)];
  if (isElectron) return { program: runtime, args, variables: asNode };
  return { program: lastingNode(computer, runtime), args, variables: {} };
}

export function ownScript({ appFolder }: Installation): string {
  return builtFile(appFolder, 'deckhand.cjs');
}

/** What a process needs to find the state folder: nothing, if that is the usual one. */
export function stateVariables(
  { home }: Computer,
  { stateFolder }: Installation,
): Record<string, string> {
  const isUsual = realPathOf(stateFolder) === realPathOf(path.join(home, '.deckhand'));
  return isUsual ? {} : { DECKHAND_HOME: realPathOf(stateFolder) };
}

/** Nothing that lasts may point to a copy that npx or macOS will clear away. */
export function refuseFleeting({ appFolder }: Installation): void {
  if (!fleetingFolders.test(appFolder)) return;
  throw new Failure(
    'unsupported',
    `Deckhand is running from a temporary folder (${appFolder}). Install it, or move it to Applications, first.`,
  );
}

/** Homebrew and its like keep Node in a folder named for its version, and link to that from PATH. */
function lastingNode(computer: Computer, runtime: string): string {
  const link = programOnPath(computer, 'node');
  return link && !fleetingFolders.test(link) && realPathOf(link) === runtime ? link : runtime;
}
