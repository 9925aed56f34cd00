// A host serves every client, so it must not inherit the fate or identity of the one that starts it.
import { windowsPowerShell } from '../platform/powershell.ts';
import type { HostLaunch } from './desktop-launch.ts';

/** CREATE_BREAKAWAY_FROM_JOB and CREATE_UNICODE_ENVIRONMENT. */
const createFlags = 0x1000000 | 0x400;
const wmiScript = [
  "$variables = [string[]](Get-ChildItem env: | ForEach-Object { $_.Name + '=' + $_.Value })",
  `$startup = New-CimInstance Win32_ProcessStartup -ClientOnly -Property @{ ShowWindow = [uint16]0; CreateFlags = [uint32]${createFlags}; EnvironmentVariables = $variables }`,
  '$created = Invoke-CimMethod Win32_Process -MethodName Create -Arguments @{ CommandLine = $env:DECKHAND_COMMAND; CurrentDirectory = $env:DECKHAND_HOME; ProcessStartupInformation = $startup }',
  'Wait-Process -Id $created.ProcessId -ErrorAction Ignore',
].join('; ');

/**
 * Some Windows clients keep their servers in a Job object that no child can leave, and that ends
 * with the client. A process that WMI creates is outside it. No word may hold a double quote.
 */
export function throughWmi({ program, args, variables }: HostLaunch): HostLaunch {
  const DECKHAND_COMMAND = [program, ...args].map((word) => `"${word}"`).join(' ');
  return {
    ...windowsPowerShell(wmiScript),
    variables: { ...variables, DECKHAND_COMMAND },
    needsConsole: true,
  };
}

/**
 * macOS credits a child's screen recording and file access to the app that spawned it. An app
 * that `open` starts answers for itself. Any other program is left as it is.
 */
export function throughOpen(launch: HostLaunch, stateFolder: string, log: string): HostLaunch {
  const bundle = /^(.+\.app)\/Contents\/MacOS\/[^/]+$/.exec(launch.program)?.[1];
  if (!bundle || launch.variables['ELECTRON_RUN_AS_NODE']) return launch;
  // A new instance, in the background. `open` waits for it, so that a failed start shows.
  const options = ['-n', '-g', '-W', '--stderr', log, '--env', `DECKHAND_HOME=${stateFolder}`];
  const args = [...options, '-a', bundle, '--args', ...launch.args];
  return { ...launch, program: '/usr/bin/open', args };
}
