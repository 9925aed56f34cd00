import { Option, type Command } from 'commander';
import type { Control } from '../contract/control/control.ts';
import type { HostStatus } from '../contract/control/host.ts';
import { describePause, describeRunningJobs } from '../contract/wording.ts';
import { connectControl } from '../ipc/control-client.ts';
import { reachHost } from '../ipc/reach-host.ts';
import { directLaunches } from '../ipc/start-host.ts';
import { findStateFolder } from '../ipc/state-folder.ts';
import { print, printJson } from './print.ts';
import { withProgress } from './progress.ts';
import { printRequest } from './request-commands.ts';
import { useControl } from './use-control.ts';

/** Scripts read these three from `status --json`. */
interface Status extends HostStatus {
  trustRequests: { project: string; server: string }[];
  /** The clients that ask. */
  screenshotRequests: string[];
  sandboxProblem: string | null;
}

export function addHostCommands(program: Command): void {
  program
    .command('start')
    .description('start the host in the background, if none runs')
    .addOption(new Option('--direct', 'as a child of this process').hideHelp())
    .action(start);
  program
    .command('serve')
    .description('run the host without a desktop, in the foreground')
    .action(async () => (await import('./serve.ts')).serve());
  program
    .command('status')
    .description('show the host, its connections and the requests that wait')
    .option('--json', 'print JSON')
    .action(showStatus);
  program.command('stop').description('stop the host; jobs go on').action(stop);
  program
    .command('pause')
    .description('refuse every call and stop project servers, until resumed; jobs go on')
    .action(() => setPaused(true));
  program
    .command('resume')
    .description('let agents go on')
    .action(() => setPaused(false));
}

async function showStatus({ json }: { json?: boolean }): Promise<void> {
  const remote = await connectControl(findStateFolder());
  const status = remote && (await readStatus(remote.control).finally(() => remote.close()));
  if (json) printJson(status ?? { running: false });
  else if (status) printStatus(status);
  else print('Deckhand is not running.');
}

async function readStatus(control: Control): Promise<Status> {
  const status = await control('status', {});
  const { requests } = status;
  return {
    ...status,
    trustRequests: requests
      .filter((request) => request.kind === 'server')
      .map(({ project, entry }) => ({ project, server: entry.name })),
    screenshotRequests: requests.filter(({ kind }) => kind === 'screenshot').map((it) => it.client),
    sandboxProblem: await control('getSandboxProblem', { test: false }),
  };
}

function printStatus(status: Status): void {
  const { mode, pid, problems, sandboxProblem, connections, requests } = status;
  print(`Deckhand ${status.version} is running (${mode}, pid ${pid}).`);
  if (status.paused) print(describePause(status.runningJobs));
  for (const problem of problems) print(`Warning: ${problem}`);
  if (sandboxProblem) print(sandboxProblem);
  for (const { client, project } of connections)
    print(`Connected: ${client}, ${project ? `in ${project}` : 'with no project'}`);
  if (requests.length === 0) return;
  print('Waiting for `deckhand allow ID` or `deckhand refuse ID`:');
  for (const request of requests) printRequest(request);
}

async function start({ direct }: { direct?: boolean }): Promise<void> {
  const remote = await withProgress(
    'Starting',
    reachHost(findStateFolder(), direct ? directLaunches : undefined),
  );
  remote.close();
  print(`Deckhand is running (${remote.host.mode}).`);
}

async function stop(): Promise<void> {
  const remote = await connectControl(findStateFolder());
  if (!remote) return print('Deckhand is not running.');
  // A host that is already on its way out does not answer.
  const status = await remote.control('status', {}).catch(() => undefined);
  await withProgress('Stopping', remote.stopHost('stopped'));
  print(`Deckhand has stopped.${describeRunningJobs(status?.runningJobs ?? 0)}`);
}

async function setPaused(paused: boolean): Promise<void> {
  const jobs = await useControl(async (control) => {
    await control('setPaused', { paused });
    return paused ? control('listJobs', {}) : [];
  });
  print(paused ? describePause(jobs.filter((job) => job.running).length) : 'Agents can go on.');
}
