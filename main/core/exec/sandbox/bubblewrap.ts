import path from 'node:path';
import { Failure } from '../../../platform/errors.ts';
import { isFolder, pathAndParents } from '../../../platform/paths.ts';
import { findProgram } from '../process/find-program.ts';
import type { Program } from '../process/start-program.ts';
import { modeAt, type Rule } from './rule.ts';

/** Never the caller's PATH, which may lead into a folder that commands can write. */
const systemPath = { PATH: '/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin' };
/** bubblewrap takes 9,000 arguments. */
const maxMountArguments = 8000;
/** These would load code into the programs that set the sandbox up, so they are set inside it. */
const loaderVariable = /^(LD_.*|GCONV_PATH|GLIBC_TUNABLES|LOCPATH|NLSPATH)$/;
/** Ctrl-C and a polite kill are for the command. They would make its wrappers take it down unasked. */
const commandSignals = 'INT,QUIT,TERM';

/**
 * Runs the command in the sandbox, which ends with this script and takes all its processes along.
 * So it waits for those that the command left: for `$1` turns, or with -1 for as long as they run,
 * after it has sent the exit code ahead on descriptor 3.
 */
const keeper = `turns=$1 pause=0.05; shift
trap : INT QUIT; trap 'turns=-2 pause=0.02' TERM
exec 4>&2 2>/dev/null
(exec "$@" 2>&4 3>&- 4>&-)
code=$?
kill -0 -1 || exit $code
[ $turns = -1 ] && pause=1 && echo $code >&3
while [ $turns != 0 ] && kill -0 -1; do command -p sleep $pause; turns=$((turns - 1)); done
exit $code`;

export function findBubblewrap(): string | undefined {
  return findProgram('bwrap', systemPath, '/');
}

/**
 * `helper` is sandbox-runtime's, and blocks Unix sockets and further user namespaces. The library's
 * own command line is not used, as it takes the terminal away and kills background children.
 */
export function inBubblewrap(request: Program, rules: Rule[], helper: string): Program {
  const { program, args, cwd, environment, mayLeaveChildren } = request;
  const env = findProgram('env', systemPath, '/') ?? '/usr/bin/env';
  const { outer = [], inner = [] } = Object.groupBy(Object.entries(environment), ([name]) =>
    loaderVariable.test(name) ? 'inner' : 'outer',
  );
  const bubblewrap = [
    findBubblewrap() ?? '/usr/bin/bwrap',
    ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'],
    // So that bubblewrap exits last, when nothing is left inside.
    '--as-pid-1',
    // Without it, the kernel does not let the helper map root into its own namespace.
    process.getuid?.() === 0 ? ['--cap-add', 'CAP_SETFCAP'] : [],
    mountArguments(rules),
    ['--chdir', cwd, '--unsetenv', 'SRT_ALLOW_NESTED_USERNS', '--'],
  ].flat();
  const inside = [
    [helper, env, `--default-signal=${commandSignals}`],
    inner.map(([name, value = '']) => `${name}=${value}`),
    ['/bin/sh', '-c', keeper, 'sandbox', mayLeaveChildren ? '-1' : '4', program, ...args],
  ].flat();
  return {
    program: env,
    args: [`--ignore-signal=${commandSignals}`, ...bubblewrap, ...inside],
    cwd,
    environment: Object.fromEntries(outer),
    sendsExitCode: mayLeaveChildren,
  };
}

function mountArguments(rules: Rule[]): string[] {
  const hiddenFolders = rules.filter(({ mode, filePath }) => mode === 'hide' && isFolder(filePath));
  const mount = (rule: Rule): string[] => {
    const { mode, filePath } = rule;
    if (hiddenFolders.includes(rule)) return ['--perms', '0111', '--tmpfs', filePath];
    // A device cannot be opened on such a mount, so reading fails instead of giving an empty file.
    if (mode === 'hide') return ['--ro-bind', '/dev/null', filePath];
    return [mode === 'write' ? '--bind' : '--ro-bind', filePath, filePath];
  };
  const mounts = [
    ['--ro-bind', '/', '/'],
    foldersToPin(rules).flatMap((folder) => ['--ro-bind', folder, folder]),
    ['--dev', '/dev'],
    rules.flatMap(mount),
    hiddenFolders.flatMap(({ filePath }) => ['--remount-ro', filePath]),
    ['--proc', '/proc'],
    // Root could otherwise change the kernel's settings, and so have it run a program outside.
    process.getuid?.() === 0 ? ['--ro-bind', '/proc/sys', '/proc/sys'] : [],
  ].flat();
  if (mounts.length <= maxMountArguments) return mounts;
  const text = `The folders in reach hold ${rules.length} protected paths, more than the sandbox can cover. Approve smaller folders.`;
  throw new Failure('too_large', text);
}

/**
 * A folder above a protected path could be renamed, and another put in its place. A mount point
 * cannot, even once a later mount has covered it, and then files still move freely in and out.
 */
function foldersToPin(rules: Rule[]): string[] {
  const byPath = new Map(rules.map((rule) => [rule.filePath, rule]));
  const above = new Set(
    rules.flatMap(({ filePath }) => [...pathAndParents(path.dirname(filePath))]),
  );
  return [...above]
    .filter((each) => !byPath.has(each) && modeAt(byPath, each) === 'write')
    .toSorted();
}
