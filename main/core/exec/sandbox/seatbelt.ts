import { Failure } from '../../../platform/errors.ts';
import { isInside } from '../../../platform/paths.ts';
import { quote } from '../../../platform/shell-quote.ts';
import type { Program } from '../process/start-program.ts';
import type { Rule } from './rule.ts';

/** The library's rule for an open network, which opens Unix sockets too. */
const anyNetwork = /^\(allow network\*\)$/m;
const internetOnly = [
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow network-outbound (remote ip "*:*"))',
  // Names are looked up through this one.
  '(allow network-outbound (literal "/private/var/run/mDNSResponder"))',
].join(' ');

/** macOS's sandbox, with a profile that sandbox-runtime writes. It also covers missing paths. */
export async function inSeatbelt(request: Program, rules: Rule[]): Promise<Program> {
  const { wrapCommandWithSandboxMacOS } =
    await import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js');
  const pathsAt = (mode: Rule['mode']): string[] =>
    rules.filter((rule) => rule.mode === mode).map(({ filePath }) => filePath);
  const [writable, hidden] = [pathsAt('write'), pathsAt('hide')];
  const isInWritable = (filePath: string): boolean =>
    writable.some((each) => isInside(each, filePath));
  const variables = Object.entries(request.environment).filter(([, value]) => value !== undefined);
  const line = wrapCommandWithSandboxMacOS({
    command: `exec ${[request.program, ...request.args].map(quote).join(' ')}`,
    binShell: '/bin/sh',
    needsNetworkRestriction: false,
    allowPty: true,
    setEnvVars: Object.fromEntries(variables) as Record<string, string>,
    readConfig: {
      denyOnly: [],
      literalDenyOnly: hidden,
      literalAllowWithinDeny: writable.filter((each) => hidden.some((by) => isInside(by, each))),
    },
    writeConfig: {
      allowOnly: ['/dev/null', '/dev/tty', '/dev/stdout', '/dev/stderr', '/dev/fd'],
      literalAllowOnly: writable,
      denyWithinAllow: [],
      literalDenyWithinAllow: [...pathsAt('read'), ...hidden].filter(isInWritable),
    },
  });
  if (line.split(anyNetwork).length !== 2) {
    throw new Failure('unsupported', "The sandbox's profile cannot be closed to Unix sockets.");
  }
  return {
    program: '/bin/sh',
    args: ['-c', `exec ${line.replace(anyNetwork, internetOnly)}`],
    cwd: request.cwd,
    // This shell is not confined yet, so it gets none of the caller's variables.
    environment: { PATH: '/usr/bin:/bin' },
  };
}
