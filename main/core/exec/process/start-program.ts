import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { errorCode, Failure, toFailure } from '../../../platform/errors.ts';
import { markDescriptorsCloseOnExec } from '../../../platform/linux-descriptors.ts';
import { isFolder } from '../../../platform/paths.ts';
import type { Environment } from './environment.ts';
import { findProgram } from './find-program.ts';
import { createJobObject } from './job-objects.ts';
import { treeMarkVariable, type ProcessTree } from './process-tree.ts';

export interface Program {
  /** A path, or a name to find on the environment's PATH. No shell reads it. */
  program: string;
  args: string[];
  cwd: string;
  environment: Environment;
  /** On Windows, passes the arguments without quoting them, as `cmd` needs. */
  isVerbatim?: boolean | undefined;
  /** What it starts may run on after its exit. A sandbox has to stay open for that. */
  mayLeaveChildren?: boolean | undefined;
  /** It wraps the real program, and if it outlasts that, writes its exit code to descriptor 3. */
  sendsExitCode?: boolean | undefined;
}

export type Streams = [stdin: 'pipe' | 'ignore', stdout: 'pipe' | number, stderr: 'pipe' | number];

export interface Exit {
  /** After a signal, 128 plus its number, as shells report it. */
  code: number;
  signal: NodeJS.Signals | null;
}

export interface Started {
  child: ChildProcess;
  tree: ProcessTree;
  exited: Promise<Exit>;
}

/** Starts a program as the root of a tree that can be found again by `mark`. */
export async function startProgram(
  request: Program,
  mark: string,
  stdio: Streams = ['pipe', 'pipe', 'pipe'],
): Promise<Started> {
  const { args, cwd, environment, isVerbatim } = request;
  const isWindows = process.platform === 'win32';
  const program = isWindows ? requireProgram(request) : request.program;
  // Windows cannot run a .cmd file but through `cmd`, whose quoting rules are its own.
  const needsCmd = isWindows && !/\.(exe|com)$/i.test(program);
  const start = needsCmd ? (await import('cross-spawn')).spawn : spawn;
  markDescriptorsCloseOnExec();
  const addToJobObject = isWindows ? createJobObject(mark) : undefined;
  const startedAt = Date.now();
  try {
    const child = start(program, args, {
      cwd,
      env: { ...environment, [treeMarkVariable]: mark },
      stdio: request.sendsExitCode ? [...stdio, 'pipe'] : stdio,
      // A session of its own. On Windows this would open a console window instead.
      detached: !isWindows,
      windowsHide: true,
      windowsVerbatimArguments: isVerbatim,
    });
    addToJobObject?.(child.pid ?? 0);
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    const tree: ProcessTree = { mark, root: { pid: child.pid, startedAt } };
    // A program may close its input at any time, which is no fault of ours.
    child.stdin?.on('error', () => undefined);
    const exited = new Promise<Exit>((resolve) => {
      child.stdio[3]
        ?.on('error', () => undefined)
        .on('data', (code: Buffer) => resolve({ code: Number(code.toString()), signal: null }));
      child.once('exit', (code, signal) => {
        tree.exitedAt = Date.now();
        resolve({ code: code ?? 128 + (signal ? constants.signals[signal] : 0), signal });
      });
    });
    return { child, tree, exited };
  } catch (error) {
    throw explain(error, request);
  }
}

/** The program's path, or the failure that starting it would give. */
export function requireProgram(request: Program): string {
  const found = findProgram(request.program, request.environment, request.cwd);
  if (found) return found;
  throw explain({ code: 'ENOENT' }, request);
}

function explain(error: unknown, { program, cwd }: Program): Failure {
  if (!isFolder(cwd)) return new Failure('not_found', `${cwd} is missing or is not a folder.`);
  const code = errorCode(error);
  if (code === 'E2BIG' || code === 'ENAMETOOLONG') {
    return new Failure('too_large', 'The command is too long for the system. Put it in a file.');
  }
  if (code !== 'ENOENT') return toFailure(error, program);
  const where = /[\\/]/.test(program) ? 'does not exist' : 'is not installed, or is not on PATH';
  return new Failure('not_found', `The program "${program}" ${where}.`);
}
