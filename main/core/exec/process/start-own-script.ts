import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { launchScript } from '../../../platform/app-image.ts';
import { markDescriptorsCloseOnExec } from './linux-descriptors.ts';

/** Runs one of Deckhand's own entries on this runtime, with none of this process's files or secrets. */
export function startOwnScript(
  script: string,
  { engineFlags = [], ...options }: SpawnOptions & { engineFlags?: string[] },
  scriptArgs: string[] = [],
): ChildProcess {
  markDescriptorsCloseOnExec();
  const { program, args } = launchScript(script);
  // The runtime may need these to start: an AppImage mounts itself by a program on PATH.
  const { PATH, SystemRoot, OPENSSL_CONF } = process.env;
  return spawn(program, [...engineFlags, ...args, ...scriptArgs], {
    ...options,
    env: { ELECTRON_RUN_AS_NODE: '1', PATH, SystemRoot, OPENSSL_CONF },
    windowsHide: true,
  });
}
