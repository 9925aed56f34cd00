import { execFile } from 'node:child_process';
import { Failure } from '../failure.ts';
import { mebibyte } from '../units.ts';

const limitMs = 30_000;

interface Options {
  signal?: AbortSignal | undefined;
  env?: NodeJS.ProcessEnv;
  /** An exit code that means only that nothing was found. */
  emptyCode?: number;
}

/** Asks one of the system's own programs, named by its whole path, and returns what it prints. */
export function askSystemTool(program: string, args: string[], options: Options): Promise<string> {
  const { emptyCode, ...rest } = options;
  const limits = { timeout: limitMs, maxBuffer: 256 * mebibyte, windowsHide: true };
  return new Promise((resolve, reject) => {
    execFile(program, args, { ...rest, ...limits }, (error, stdout, stderr) => {
      if (!error || error.code === emptyCode) return resolve(stdout);
      reject(new Failure('failed', `${program} failed: ${stderr.trim() || error.message}`));
    });
  });
}
