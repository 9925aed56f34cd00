import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { unpacked } from '../../../platform/app-files.ts';
import { TimeSlice } from '../../../platform/async.ts';
import { Failure } from '../../../platform/errors.ts';

const searchTimeoutMs = 120_000;
const maxErrorChars = 4096;
const pieceChars = 8192;

let binary: Promise<string> | undefined;

/** Runs ripgrep in `folder`, with `args` that end in what to search. Returns its complaints about files that it could not search. */
export async function runRipgrep(
  folder: string,
  args: string[],
  signal: AbortSignal,
  onOutput: (text: string) => void,
): Promise<string[]> {
  binary ??= import('@vscode/ripgrep').then(({ rgPath }) => unpacked(rgPath));
  const child = spawn(await binary, args, {
    cwd: folder,
    env: {},
    stdio: ['ignore', 'pipe', 'pipe'],
    windowsHide: true,
    timeout: searchTimeoutMs,
    signal,
  });
  let errors = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    errors = (errors + text).slice(0, maxErrorChars);
  });

  const closed = once(child, 'close') as Promise<[number | null]>;
  const [[exitCode]] = await Promise.all([closed, streamOutput(child.stdout, onOutput)]);
  if (exitCode === null) {
    const text = `The search was stopped unfinished; its limit is ${searchTimeoutMs / 1000} s. Narrow it with a glob.`;
    throw new Failure('timeout', text);
  }
  const lines = errors.split(/\r?\n/).filter(Boolean);
  const fileErrors = lines.filter((line) => /^rg: \.[\\/]/.test(line));
  if (exitCode > 1 && fileErrors.length === 0 && !/No files were searched/.test(errors)) {
    const reason = errors.replace(/^rg: /, '').replaceAll(/\s+/g, ' ').trim();
    throw new Failure('invalid_arguments', `The search cannot run: ${reason}`);
  }
  // A file that vanished was not skipped, and naming it could leak a path from outside the root.
  return fileErrors
    .filter((line) => !line.endsWith('(os error 2)'))
    .map((line) => line.slice('rg: ./'.length));
}

/** For arguments that make it print names, each ended by a NUL. */
export function listWithRipgrep(
  folder: string,
  args: string[],
  signal: AbortSignal,
  onFile: (file: string) => void,
): Promise<string[]> {
  let rest = '';
  return runRipgrep(folder, args, signal, (output) => {
    const names = (rest + output).split('\0');
    rest = names.pop() ?? '';
    for (const name of names) onFile(name.slice('./'.length));
  });
}

/** One read can hold thousands of names, too many to check before anyone else is served. */
async function streamOutput(output: Readable, onOutput: (text: string) => void): Promise<void> {
  const timeSlice = new TimeSlice();
  for await (const text of output.setEncoding('utf8') as AsyncIterable<string>) {
    for (let start = 0; start < text.length; start += pieceChars) {
      onOutput(text.slice(start, start + pieceChars));
      await timeSlice.yieldIfDue();
    }
  }
}
