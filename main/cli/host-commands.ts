import type { Command } from 'commander';
import type { Control } from '../contract/control/control.ts';
import type { HostStatus } from '../contract/control/host.ts';
import { approvalCommand } from '../core/access/approval-command.ts';
import { connectControl } from '../ipc/control-client.ts';
import { findStateFolder } from '../ipc/state-folder.ts';
import { quote } from '../platform/shell-quote.ts';
import { print, printJson } from './print.ts';
import { useControl } from './use-control.ts';

interface Status extends HostStatus {
  trustRequests: { project: string; server: string }[];
  /** The clients that ask. */
  screenshotRequests: string[];
  sandboxProblem: string | null;
}

export function addHostCommands(program: Command): void {
  program
    .command('serve')
    .description('run the host without a desktop, in the foreground')
    .action(async () => (await import('./serve.ts')).serve());
  program
    .command('status')
    .description('show the host, its connections and the requests that wait')
    .option('--json', 'print JSON')
    .action(showStatus);
  program.command('stop').description('stop the host').action(stop);
  program
    .command('pause')
    .description('refuse every call until resumed')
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
  else for (const line of status ? describe(status) : ['Deckhand is not running.']) print(line);
}

async function readStatus(control: Control): Promise<Status> {
  const [status, trust, screenshots, sandboxProblem] = await Promise.all([
    control('status', {}),
    control('listTrustRequests', {}),
    control('listScreenshotAccess', {}),
    control('getSandboxProblem', { test: false }),
  ]);
  return {
    ...status,
    trustRequests: trust.map(({ project, entry }) => ({ project, server: entry.name })),
    screenshotRequests: screenshots
      .filter(({ state }) => state === 'requested')
      .map(({ client }) => client),
    sandboxProblem,
  };
}

function describe({
  version,
  mode,
  pid,
  paused,
  problems,
  connections,
  requests,
  trustRequests,
  screenshotRequests,
  sandboxProblem,
}: Status): string[] {
  return [
    `Deckhand ${version} is running (${mode}, pid ${pid})${paused ? ', with all agents paused' : ''}.`,
    ...problems.map((problem) => `Warning: ${problem}`),
    ...(sandboxProblem ? [sandboxProblem] : []),
    ...connections.map(
      ({ client, project }) =>
        `Connected: ${client}, ${project ? `in ${project}` : 'with no project'}`,
    ),
    ...requests.map((request) => `${request.client} asks for: ${approvalCommand(request)}`),
    ...trustRequests.map(
      ({ project, server }) => `The server "${server}" waits for: deckhand trust ${quote(project)}`,
    ),
    ...screenshotRequests.map(
      (client) => `${client} asks to take screenshots. Answer in the tray or the window.`,
    ),
  ];
}

async function stop(): Promise<void> {
  const remote = await connectControl(findStateFolder());
  await remote?.stopHost('stopped');
  print(remote ? 'Deckhand has stopped.' : 'Deckhand is not running.');
}

async function setPaused(paused: boolean): Promise<void> {
  await useControl((control) => control('setPaused', { paused }));
  print(paused ? 'All agents are paused.' : 'Agents can go on.');
}
