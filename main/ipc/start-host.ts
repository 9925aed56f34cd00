import type { ChildProcess } from 'node:child_process';
import { closeSync, openSync, statfsSync, statSync } from 'node:fs';
import path from 'node:path';
import { builtFile } from '../platform/app-files.ts';
import { environmentOutsideAppImage, launchScript } from '../platform/app-image.ts';
import { findDesktopLaunch, type HostLaunch } from './desktop-launch.ts';
import { readHostInfo } from './host-info.ts';
import { throughOpen, throughWmi } from './independent-launch.ts';
import { prepareStateFolder } from './state-folder.ts';

const startTimeoutMs = 25_000;
const pollMs = 8;
const maxLogBytes = 1024 * 1024;

/** The ways to start a host with no window, the best first. */
export function backgroundLaunches(stateFolder: string): HostLaunch[] {
  const starter =
    process.platform === 'win32' ? [throughWmi(commandLaunch('start', '--direct'))] : [];
  return [...starter, ...directLaunches(stateFolder)];
}

/** The app where it can run, and otherwise a headless host. */
export function directLaunches(stateFolder: string): HostLaunch[] {
  const desktop = findDesktopLaunch(stateFolder);
  return [
    ...(desktop ? [{ ...desktop, args: [...desktop.args, '--background'] }] : []),
    commandLaunch('serve'),
  ];
}

function commandLaunch(...words: string[]): HostLaunch {
  const { program, args } = launchScript(builtFile('deckhand.cjs'));
  return {
    program,
    args: [...args, ...words],
    variables: process.versions['electron'] ? { ELECTRON_RUN_AS_NODE: '1' } : {},
  };
}

/** Tries each launch in turn until `connect` finds a host, which may be one that another started. */
export async function startHost<Result>(
  stateFolder: string,
  launches: HostLaunch[],
  connect: () => Promise<Result | undefined>,
): Promise<Result> {
  const startedAt = Date.now();
  const log = path.join(prepareStateFolder(stateFolder), 'host.log');

  for (const launch of launches) {
    const child = spawnDetached(
      process.platform === 'darwin' ? throughOpen(launch, stateFolder, log) : launch,
      stateFolder,
      log,
    );
    const deadline = performance.now() + startTimeoutMs;
    let ended = false;
    child.once('error', () => (ended = true)).once('exit', () => (ended = true));
    for (let isLastTry = false; !isLastTry && performance.now() < deadline;) {
      await new Promise((resolve) => setTimeout(resolve, pollMs));
      isLastTry = ended;
      const connection = await connect();
      if (connection) return connection;
    }
    const info = readHostInfo(stateFolder);
    if (info?.state === 'failed' && info.at >= startedAt) throw new Error(info.reason);
  }
  if (statfsSync(stateFolder).bavail === 0)
    throw new Error(`Deckhand did not start, and the disk that holds ${stateFolder} is full.`);
  throw new Error(`Deckhand did not start. Its log is ${log}.`);
}

function spawnDetached(launch: HostLaunch, stateFolder: string, log: string): ChildProcess {
  const isFull = (statSync(log, { throwIfNoEntry: false })?.size ?? 0) > maxLogBytes;
  const output = openSync(log, isFull ? 'w' : 'a', 0o600);
  const env = {
    ...environmentOutsideAppImage(),
    ELECTRON_RUN_AS_NODE: undefined,
    DECKHAND_HOME: stateFolder,
    ...launch.variables,
  };
  // Most bridges find a host running, and need not wait for this to load.
  const { spawn } = process.getBuiltinModule('node:child_process');
  const child = spawn(launch.program, launch.args, {
    cwd: stateFolder,
    env,
    detached: !launch.needsConsole,
    windowsHide: launch.needsConsole,
    stdio: ['ignore', output, output],
  });
  closeSync(output);
  child.unref();
  return child;
}
