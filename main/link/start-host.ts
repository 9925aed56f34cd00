import type { ChildProcess } from 'node:child_process';
import { closeSync, openSync, statfsSync, statSync } from 'node:fs';
import path from 'node:path';
import { lastingEnvironment, launchScript } from '../base/app-image.ts';
import { builtFile } from '../base/built-file.ts';
import { appFolder, type Launch } from './desktop-launch.ts';
import { readHostNote } from './host-note.ts';
import { prepareStateFolder } from './state-folder.ts';

const startLimitMs = 25_000;
const pollMs = 8;
const maxLogBytes = 1024 * 1024;

export function headlessLaunch(): Launch {
  const { program, args } = launchScript(builtFile(appFolder, 'deckhand.cjs'));
  return {
    program,
    args: [...args, 'serve'],
    variables: process.versions['electron'] ? { ELECTRON_RUN_AS_NODE: '1' } : {},
  };
}

/** Tries each launch in turn until `reach` finds a host, which may be one that another started. */
export async function startHost<Line>(
  stateFolder: string,
  launches: Launch[],
  reach: () => Promise<Line | undefined>,
): Promise<Line> {
  const startedAt = Date.now();
  const deadline = performance.now() + startLimitMs;
  const log = path.join(prepareStateFolder(stateFolder), 'host.log');

  for (const launch of launches) {
    const child = spawnDetached(launch, stateFolder, log);
    let ended = false;
    child.once('error', () => (ended = true)).once('exit', () => (ended = true));
    for (let isLastTry = false; !isLastTry && performance.now() < deadline;) {
      await new Promise((resolve) => setTimeout(resolve, pollMs));
      isLastTry = ended;
      const line = await reach();
      if (line) return line;
    }
    const note = readHostNote(stateFolder);
    if (note?.state === 'failed' && note.at >= startedAt) throw new Error(note.reason);
  }
  if (statfsSync(stateFolder).bavail === 0)
    throw new Error(`Deckhand did not start, and the disk that holds ${stateFolder} is full.`);
  throw new Error(`Deckhand did not start. Its log is ${log}.`);
}

function spawnDetached(launch: Launch, stateFolder: string, log: string): ChildProcess {
  const isFull = (statSync(log, { throwIfNoEntry: false })?.size ?? 0) > maxLogBytes;
  const output = openSync(log, isFull ? 'w' : 'a', 0o600);
  const env = {
    ...lastingEnvironment(),
    ELECTRON_RUN_AS_NODE: undefined,
    DECKHAND_HOME: stateFolder,
    ...launch.variables,
  };
  // Most bridges find a host running, and need not wait for this to load.
  const { spawn } = process.getBuiltinModule('node:child_process');
  const child = spawn(launch.program, launch.args, {
    cwd: stateFolder,
    env,
    detached: true,
    stdio: ['ignore', output, output],
  });
  closeSync(output);
  child.unref();
  return child;
}
