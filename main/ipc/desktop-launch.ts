import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { appFolder } from '../platform/app-files.ts';
import { ownAppImage } from '../platform/app-image.ts';
import { displayVariableNames } from '../platform/display-variables.ts';
import { readStateFile, writeStateFile } from './state-folder.ts';

export interface HostLaunch {
  program: string;
  args: string[];
  variables: Record<string, string | undefined>;
  /** Windows PowerShell exits at once without one. */
  needsConsole?: true;
}

/** How to start the desktop app, or undefined where there is no display or no Electron. */
export function findDesktopLaunch(stateFolder: string): HostLaunch | undefined {
  const { env } = process;
  if (env['DECKHAND_HEADLESS'] === '1' || env['SSH_CONNECTION'] || env['SSH_TTY']) return undefined;

  const recorded = readStateFile(stateFolder, 'desktop.json') as HostLaunch | undefined;
  const own = ownLaunch();
  const launch = [own, recorded].find((each) => each?.program && existsSync(each.program));
  // Clients strip some or all of these, so the ones that the app last ran with fill the gaps.
  const variables = { ...recorded?.variables, ...displayVariables() };
  const hasDisplay =
    process.platform !== 'linux' || variables['DISPLAY'] || variables['WAYLAND_DISPLAY'];
  return launch && hasDisplay ? { ...launch, variables } : undefined;
}

export function recordDesktopLaunch(stateFolder: string): void {
  writeStateFile(stateFolder, 'desktop.json', { ...ownLaunch(), variables: displayVariables() });
}

function displayVariables(): HostLaunch['variables'] {
  const present = displayVariableNames.filter((name) => process.env[name]);
  return Object.fromEntries(present.map((name) => [name, process.env[name]]));
}

function ownLaunch(): HostLaunch | undefined {
  const program = process.versions['electron']
    ? (ownAppImage() ?? process.execPath)
    : installedElectron();
  if (!program) return undefined;
  const args = appFolder.endsWith('.asar') ? [] : [appFolder];
  // Chromium refuses to start as root with its sandbox on.
  if (process.getuid?.() === 0) args.push('--no-sandbox');
  return { program, args, variables: {} };
}

/** Requiring the `electron` package would start a download, so look where it keeps its binary. */
function installedElectron(): string | undefined {
  const packageFolder = path.join(appFolder, 'node_modules', 'electron');
  // An npm install has neither Electron nor the window.
  if (!existsSync(packageFolder)) return undefined;
  const pointer = path.join(packageFolder, 'path.txt');
  const binary = existsSync(pointer) ? readFileSync(pointer, 'utf8') : undefined;
  const override = process.env['ELECTRON_OVERRIDE_DIST_PATH'];
  if (override) return path.join(override, binary ?? 'electron');
  return binary && path.join(packageFolder, 'dist', binary);
}
