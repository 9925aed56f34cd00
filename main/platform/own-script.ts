import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { launchScript } from './app-image.ts';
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

/** Gives one of them its input, and returns its output. Undefined if it failed or was killed. */
export async function runOwnScript(
  script: string,
  args: string[],
  input: Buffer,
  options: SpawnOptions & { engineFlags?: string[] },
): Promise<Buffer | undefined> {
  const child = startOwnScript(script, { ...options, stdio: ['pipe', 'pipe', 'inherit'] }, args);
  const chunks: Buffer[] = [];
  child.stdout?.on('data', (chunk: Buffer) => chunks.push(chunk));
  // One that stops reading has failed, which its exit shows.
  child.stdin?.on('error', () => undefined).end(input);
  const [exitCode] = (await once(child, 'close')) as [number | null];
  return exitCode === 0 ? Buffer.concat(chunks) : undefined;
}
