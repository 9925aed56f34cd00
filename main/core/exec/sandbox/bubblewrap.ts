import { rmSync } from 'node:fs';
import path from 'node:path';
import { isFolder, isInside } from '../../../platform/paths.ts';
import { statOf } from '../../disk/stat.ts';
import { findProgram } from '../process/find-program.ts';
import type { Program } from '../process/start-program.ts';
import { makeRealFolder } from './private-folder.ts';
import { outermostFirst, type Rule, type View } from './rule.ts';
import { systemFolders } from './system-folders.ts';

/** Never the caller's PATH, which may lead into a folder that commands can write. */
const systemPath = { PATH: '/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin' };
/** These would load code into the programs that set the sandbox up, so they are set inside it. */
const loaderVariable = /^(LD_.*|GCONV_PATH|GLIBC_TUNABLES|LOCPATH|NLSPATH)$/;
/** Ctrl-C and a polite kill are for the command. They would make its wrappers take it down unasked. */
const commandSignals = 'INT,QUIT,TERM';

/** In every sandbox: the project's `mounts`, and two folders that `add-mounts.ts` mounts on. */
export const inside = {
  mounts: '/run/deckhand',
  stage: '/run/stage',
  ready: '/run/ready',
};

/**
 * Runs the command in the sandbox, which ends with this script and takes all its processes along.
 * So it waits for those that the command left: for `$1` polls, or with -1 for as long as they run,
 * after it has sent the exit code ahead on descriptor 3. Before all that, it waits for `$2` to exist.
 */
const wrapperScript = `polls=$1 pause=0.05
trap : INT QUIT; trap 'polls=-2 pause=0.02' TERM
until [ -e "$2" ]; do [ $polls = -2 ] && exit 143; command -p sleep 0.01; done
shift 2
exec 4>&2 2>/dev/null
(exec "$@" 2>&4 3>&- 4>&-)
code=$?
kill -0 -1 || exit $code
[ $polls = -1 ] && pause=1 && echo $code >&3
while [ $polls != 0 ] && kill -0 -1; do command -p sleep $pause; polls=$((polls - 1)); done
exit $code`;

export interface Layout {
  view: View;
  /** Undefined if they are added once it has started, which it then waits for. */
  overmounts: Rule[] | undefined;
  /** The folder to show as `inside.mounts`. */
  mounts: string;
  /** A process in the network namespace to join. */
  holderPid: number;
  /** Older versions of bubblewrap cannot. */
  forbidsNamespaces: boolean;
}

export function findSystemProgram(name: string): string | undefined {
  return findProgram(name, systemPath, '/');
}

export function systemProgram(name: string): string {
  return findSystemProgram(name) ?? `/usr/bin/${name}`;
}

/** Runs a program in a new network namespace, and otherwise as it is. */
export function holderCommand(command: string[]): string[] {
  const options =
    '--unshare-user --unshare-net --cap-add CAP_NET_BIND_SERVICE --die-with-parent --dev-bind / / --';
  return [systemProgram('bwrap'), ...options.split(' '), ...command];
}

export function inBubblewrap(request: Program, layout: Layout): Program {
  const { program, args, cwd, environment, mayLeaveChildren } = request;
  const env = systemProgram('env');
  const { outer = [], inner = [] } = Object.groupBy(Object.entries(environment), ([name]) =>
    loaderVariable.test(name) ? 'inner' : 'outer',
  );
  const outside = [
    `--ignore-signal=${commandSignals}`,
    [
      systemProgram('nsenter'),
      '--target',
      String(layout.holderPid),
      '--user',
      '--net',
      '--preserve-credentials',
    ],
    [
      systemProgram('bwrap'),
      '--unshare-user',
      '--unshare-pid',
      '--unshare-ipc',
      '--cap-drop',
      'ALL',
    ],
    layout.forbidsNamespaces ? ['--disable-userns'] : [],
    // So that bubblewrap exits last, when nothing is left inside.
    ['--as-pid-1', '--die-with-parent'],
    mountArguments(layout),
    ['--chdir', cwd, '--'],
  ];
  const awaited = layout.overmounts ? '/' : `${inside.ready}/hidden-folder`;
  const command = [
    [env, `--default-signal=${commandSignals}`],
    inner.map(([name, value = '']) => `${name}=${value}`),
    [
      '/bin/sh',
      '-c',
      wrapperScript,
      'sandbox',
      mayLeaveChildren ? '-1' : '4',
      awaited,
      program,
      ...args,
    ],
  ];
  return {
    program: env,
    args: [...outside, ...command].flat(),
    cwd,
    environment: Object.fromEntries(outer),
    sendsExitCode: mayLeaveChildren,
  };
}

/** The name, in a project's `mounts`, of what is put over a hidden path. */
export function coverFor({ filePath, isBlanked }: Rule): string {
  if (isFolder(filePath)) return 'hidden-folder';
  return isBlanked ? 'blank-file' : 'hidden-file';
}

function mountArguments({ view, overmounts = [], mounts }: Layout): string[] {
  const rules = outermostFirst([...view.rules, ...parentsOfRoots(view)]);
  const emptied = rules.filter(
    ({ mode, filePath, replacement }) => mode === 'hide' && !replacement && isFolder(filePath),
  );
  const pins = view.foldersToPin(overmounts);
  function mount(rule: Rule): string[] {
    const { mode, filePath, replacement } = rule;
    clearMountPoint(view, filePath);
    if (replacement) makeRealFolder(path.dirname(replacement), replacement);
    if (replacement) return ['--bind', replacement, filePath];
    if (emptied.includes(rule)) return ['--tmpfs', filePath];
    if (mode === 'hide') return ['--ro-bind', path.join(mounts, coverFor(rule)), filePath];
    const own = mode === 'write' ? pins.filter((each) => view.ruleAt(each) === rule) : [];
    const pinning = [...(own.length > 0 ? [filePath] : []), ...own].flatMap((each) => [
      '--ro-bind',
      each,
      each,
    ]);
    return [...pinning, mode === 'write' ? '--bind' : '--ro-bind', filePath, filePath];
  }
  return [
    systemFolders().links.flatMap(([link, target]) => ['--symlink', target, link]),
    ['--dev', '/dev', '--dir', inside.stage, '--dir', inside.ready],
    outermostFirst([...rules, ...overmounts]).flatMap(mount),
    ['--proc', '/proc'],
    // Root could otherwise change the kernel's settings, and so have it run a program outside.
    process.getuid?.() === 0 ? ['--ro-bind', '/proc/sys', '/proc/sys'] : [],
    ['--ro-bind', mounts, inside.mounts],
    [...emptied.map(({ filePath }) => filePath), '/'].flatMap((each) => ['--remount-ro', each]),
  ].flat();
}

/** A write to `../file` must fail, not land in a private folder where the user never finds it. */
function parentsOfRoots(view: View): Rule[] {
  const parents = view.rules.flatMap(({ mode, filePath }) =>
    mode === 'write' ? path.dirname(filePath) : [],
  );
  return [...new Set(parents)].flatMap((filePath): Rule[] => {
    const around = view.rules.findLast((rule) => isInside(rule.filePath, filePath));
    const isPlain =
      around?.replacement &&
      around.filePath !== filePath &&
      !path.relative(around.filePath, filePath).startsWith('.');
    return isPlain ? [{ filePath, mode: 'hide' }] : [];
  });
}

/** In a private folder, a command may have left a symlink where the mount point is to be. */
function clearMountPoint(view: View, filePath: string): void {
  const around = view.rules.findLast(
    (rule) => rule.filePath !== filePath && isInside(rule.filePath, filePath),
  );
  if (!around?.replacement) return;
  const point = path.join(around.replacement, path.relative(around.filePath, filePath));
  makeRealFolder(around.replacement, isFolder(filePath) ? point : path.dirname(point));
  if (!isFolder(filePath) && statOf(point)?.isFile() === false) rmSync(point, { recursive: true });
}
