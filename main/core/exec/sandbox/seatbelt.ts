import { Failure } from '../../../platform/errors.ts';
import { isInside } from '../../../platform/paths.ts';
import { quote } from '../../../platform/shell-quote.ts';
import { treeMarkVariable } from '../process/process-tree.ts';
import type { Program } from '../process/start-program.ts';
import type { Rule, View } from './rule.ts';

/** Seatbelt shows all that is not denied, and these hold everybody's files. */
const personalFolders =
  '/Users /Volumes /private/tmp /private/var/folders /private/var/root /private/var/tmp /System/Volumes/Data'.split(
    ' ',
  );
/** The library's rule for a program that may listen, which opens every service on loopback too. */
const anyLoopbackPort = /^\(allow network-outbound \(remote ip "localhost:\*"\)\)$/m;
/** Go needs the first two to check certificates, and `fs.watch` the last. */
const machServices = ['com.apple.trustd', 'com.apple.trustd.agent', 'com.apple.FSEvents'];

export interface Profile {
  view: View;
  overmounts: Rule[];
  /** The ports on loopback that it may connect to, or undefined for all. */
  ports: number[] | undefined;
  /** Where it may have Unix sockets of its own. */
  socketFolder: string;
}

/** macOS's sandbox, with a profile that sandbox-runtime writes. */
export async function inSeatbelt(
  request: Program,
  { view, overmounts, ports, socketFolder }: Profile,
): Promise<Program> {
  const { wrapCommandWithSandboxMacOS } =
    await import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js');
  const pathsAt = (...modes: Rule['mode'][]): string[] =>
    [...view.rules, ...overmounts]
      .filter((rule) => modes.includes(rule.mode))
      .map(({ filePath }) => filePath);
  const [writable, hidden] = [pathsAt('write'), [...personalFolders, ...pathsAt('hide')]];
  const isIn =
    (folders: string[]) =>
    (filePath: string): boolean =>
      folders.some((each) => isInside(each, filePath));
  // Set here, because the library's own variables would win over any that it was given.
  const variables = Object.entries(request.environment).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${value}`,
  );

  // The library adds denials of its own below the working folder, which is no project's.
  using cleanUp = new DisposableStack();
  cleanUp.adopt(process.cwd(), (folder) => process.chdir(folder));
  process.chdir('/dev');
  const line = wrapCommandWithSandboxMacOS({
    command: `exec /usr/bin/env -i ${treeMarkVariable}="$${treeMarkVariable}" ${[...variables, request.program, ...request.args].map(quote).join(' ')}`,
    binShell: '/bin/sh',
    needsNetworkRestriction: true,
    allowLocalBinding: true,
    allowLocalPorts: ports ?? [],
    allowUnixSockets: [socketFolder],
    allowMachLookup: machServices,
    allowPty: true,
    readConfig: {
      denyOnly: [],
      literalDenyOnly: hidden,
      literalAllowWithinDeny: view.rules
        .flatMap(({ mode, filePath }) => (mode === 'hide' ? [] : filePath))
        .filter(isIn(hidden)),
    },
    writeConfig: {
      allowOnly: ['/dev/null', '/dev/tty', '/dev/stdout', '/dev/stderr', '/dev/fd'],
      literalAllowOnly: writable,
      denyWithinAllow: [],
      literalDenyWithinAllow: pathsAt('read', 'hide').filter(isIn(writable)),
    },
  });
  if (line.split(anyLoopbackPort).length !== 2)
    throw new Failure('unsupported', "The sandbox's profile cannot be closed to other services.");
  return {
    program: '/bin/sh',
    args: ['-c', `exec ${ports ? line.replace(anyLoopbackPort, '') : line}`],
    cwd: request.cwd,
    // This shell is not confined yet, so it gets none of the caller's variables.
    environment: { PATH: '/usr/bin:/bin' },
  };
}
