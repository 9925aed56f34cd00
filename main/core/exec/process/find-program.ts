import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import { withProgramEndings, type Environment } from './environment.ts';

const isWindows = process.platform === 'win32';

/** Where `name` is, as a path from `cwd` or on PATH. A bare name is never looked for in `cwd`. */
export function findProgram(
  name: string,
  environment: Environment,
  cwd: string,
): string | undefined {
  const folders =
    path.basename(name) === name ? (environment['PATH'] ?? '').split(path.delimiter) : [cwd];
  const endings = isWindows ? windowsEndings(name, environment) : [''];
  return folders
    .filter(Boolean)
    .flatMap((folder) => endings.map((end) => path.resolve(cwd, unquote(folder), name + end)))
    .find(isRunnable);
}

/** npm puts a shell script called `npx` beside `npx.cmd`, and Windows cannot run that one. */
function windowsEndings(name: string, environment: Environment): string[] {
  const endings = (withProgramEndings(environment)['PATHEXT'] ?? '').split(';').filter(Boolean);
  const hasEnding = endings.some((end) => name.toUpperCase().endsWith(end.toUpperCase()));
  return hasEnding ? [''] : endings;
}

function unquote(folder: string): string {
  return isWindows ? folder.replaceAll('"', '') : folder;
}

function isRunnable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    // The Store's aliases, such as python.exe, run although they cannot be opened for a stat.
    return isWindows || statSync(file).isFile();
  } catch {
    return false;
  }
}
