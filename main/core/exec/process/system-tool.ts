import { execFile } from 'node:child_process';
import { Failure } from '../../../platform/errors.ts';
import { mebibyte } from '../../../platform/units.ts';

const timeoutMs = 30_000;

interface Options {
  signal?: AbortSignal | undefined;
  env?: NodeJS.ProcessEnv;
  /** An exit code that means only that nothing was found. */
  emptyCode?: number;
}

/** Runs a system program by its absolute path, and returns its stdout. */
export function runSystemTool(program: string, args: string[], options: Options): Promise<string> {
  const { emptyCode, ...rest } = options;
  const limits = { timeout: timeoutMs, maxBuffer: 256 * mebibyte, windowsHide: true };
  return new Promise((resolve, reject) => {
    execFile(program, args, { ...rest, ...limits }, (error, stdout, stderr) => {
      if (!error || error.code === emptyCode) return resolve(stdout);
      reject(new Failure('failed', `${program} failed: ${stderr.trim() || error.message}`));
    });
  });
}
