import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { unpacked } from '../../base/unpacked.ts';
import { Failure } from '../failure.ts';
import { Pacer } from '../pacer.ts';

const searchLimitMs = 120_000;
const maxComplaintChars = 4096;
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
    timeout: searchLimitMs,
    signal,
  });
  let complaints = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaints = (complaints + text).slice(0, maxComplaintChars);
  });

  const closed = once(child, 'close') as Promise<[number | null]>;
  const [[exitCode]] = await Promise.all([closed, handOver(child.stdout, onOutput)]);
  if (exitCode === null) {
    const text = `The search was stopped unfinished; its limit is ${searchLimitMs / 1000} s. Narrow it with a glob.`;
    throw new Failure('timeout', text);
  }
  const lines = complaints.split(/\r?\n/).filter(Boolean);
  const aboutFiles = lines.filter((line) => /^rg: \.[\\/]/.test(line));
  if (exitCode > 1 && aboutFiles.length === 0 && !/No files were searched/.test(complaints)) {
    const reason = complaints.replace(/^rg: /, '').replaceAll(/\s+/g, ' ').trim();
    throw new Failure('invalid_arguments', `The search cannot run: ${reason}`);
  }
  // What has vanished was not skipped, and its name may be from beyond a swapped folder.
  return aboutFiles
    .filter((line) => !line.endsWith('(os error 2)'))
    .map((line) => line.slice('rg: ./'.length));
}

/** One read can hold thousands of names, too many to check before anyone else is served. */
async function handOver(output: Readable, onOutput: (text: string) => void): Promise<void> {
  const pacer = new Pacer();
  for await (const text of output.setEncoding('utf8') as AsyncIterable<string>) {
    for (let start = 0; start < text.length; start += pieceChars) {
      onOutput(text.slice(start, start + pieceChars));
      await pacer.breathe();
    }
  }
}
