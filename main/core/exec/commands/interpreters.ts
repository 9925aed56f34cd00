import path from 'node:path';
import { Failure } from '../../../platform/errors.ts';
import { isInside, pathAndParents } from '../../../platform/paths.ts';
import type { Environment } from '../process/environment.ts';
import { findProgram } from '../process/find-program.ts';
import type { Program } from '../process/start-program.ts';

export const shells = ['bash', 'powershell', 'cmd'] as const;
export type Shell = (typeof shells)[number];
export type Invocation = Pick<Program, 'program' | 'args' | 'isVerbatim'>;

const isWindows = process.platform === 'win32';
export const defaultShell: Shell = isWindows ? 'powershell' : 'bash';

export function invokeShell(
  shell: Shell,
  command: string,
  environment: Environment,
  cwd: string,
): Invocation {
  const find = (...names: string[]): string =>
    firstProgram(names, environment, cwd, `The shell "${shell}"`);
  if (shell === 'bash') {
    const program = isWindows ? find(...gitBash(environment), 'bash') : 'bash';
    return { program, args: ['-c', '--', command] };
  }
  if (shell === 'cmd') {
    // With /s, cmd takes off the outer quotes and leaves the rest as it is.
    return { program: find('cmd'), args: ['/d', '/s', '/c', `"${command}"`], isVerbatim: true };
  }
  return { program: find('pwsh', 'powershell'), args: powershellArguments(command) };
}

/** The nearest `.venv` from `cwd` up to the project comes first. */
export function findPython(environment: Environment, cwd: string, project = cwd): string {
  const inVenv = isWindows ? ['Scripts', 'python.exe'] : ['bin', 'python'];
  const folders = [...pathAndParents(cwd)].filter(
    (each) => each === cwd || isInside(project, each),
  );
  const venvs = folders.map((folder) => path.join(folder, '.venv', ...inVenv));
  return firstProgram(
    [...venvs, isWindows ? 'py' : 'python3', 'python'],
    environment,
    cwd,
    'Python',
  );
}

/**
 * Runs the code on stdin, where it may have any length, with imports starting at the working folder.
 * It gets a file too, because the workers of `multiprocessing` import their main module again.
 */
export const pythonRunner = `def run():
    import atexit, os, sys, tempfile, traceback
    scope, code = globals(), sys.stdin.buffer.read()
    del scope['run']
    descriptor, name = tempfile.mkstemp('.py', 'run_python_')
    with os.fdopen(descriptor, 'wb') as file: file.write(code)
    atexit.register(os.remove, name)
    scope['__file__'] = sys.argv[0] = name
    try: exec(compile(code, name, 'exec'), scope)
    except Exception as error:
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        sys.exit(1)
run()`;

/**
 * The command travels as Base64, which no quoting rule can touch. -EncodedCommand would do that
 * too, but then PowerShell writes its errors as XML. And by itself it exits only with 0 or 1.
 */
export function powershellArguments(command: string): string[] {
  const source = `${command}\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }`;
  const decoded = `[Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('${Buffer.from(source).toString('base64')}'))`;
  const script = [
    "$ProgressPreference = 'SilentlyContinue'",
    '[Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new($false)',
    `. ([ScriptBlock]::Create(${decoded}))`,
  ];
  // Windows PowerShell runs no script by default, and `npm` and `npx` are scripts there.
  const policy = isWindows ? ['-ExecutionPolicy', 'RemoteSigned'] : [];
  return ['-NoLogo', '-NoProfile', ...policy, '-Command', script.join('; ')];
}

/** The `bash` on Windows' PATH is usually WSL's, which sees another file system. */
function gitBash(environment: Environment): string[] {
  const programs = environment['PROGRAMFILES'];
  return programs ? [path.join(programs, 'Git', 'bin', 'bash.exe')] : [];
}

function firstProgram(
  names: string[],
  environment: Environment,
  cwd: string,
  what: string,
): string {
  for (const name of names) {
    const found = findProgram(name, environment, cwd);
    if (found) return found;
  }
  const tried = names.join(', ');
  throw new Failure('not_found', `${what} is not installed, or is not on PATH. Tried: ${tried}.`);
}
