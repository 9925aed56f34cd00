import type { Command } from 'commander';
import type { HostStatus } from '../contract/control/host.ts';
import { approvalCommand } from '../core/access/approval-command.ts';
import { dialControl } from '../host/control/dial-control.ts';
import { findStateFolder } from '../link/state-folder.ts';
import { print, printJson } from './print.ts';
import { useControl } from './use-control.ts';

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
  const remote = await dialControl(findStateFolder());
  const status = await remote?.control('status', {}).finally(() => remote.close());
  if (json) printJson(status ?? { running: false });
  else for (const line of status ? describe(status) : ['Deckhand is not running.']) print(line);
}

function describe({
  version,
  mode,
  pid,
  paused,
  problems,
  connections,
  requests,
}: HostStatus): string[] {
  return [
    `Deckhand ${version} is running (${mode}, pid ${pid})${paused ? ', with all agents paused' : ''}.`,
    ...problems.map((problem) => `Warning: ${problem}`),
    ...connections.map(
      ({ client, project }) =>
        `Connected: ${client}, ${project ? `in ${project}` : 'with no project'}`,
    ),
    ...requests.map((request) => `${request.client} asks for: ${approvalCommand(request)}`),
  ];
}

async function stop(): Promise<void> {
  const remote = await dialControl(findStateFolder());
  await remote?.stopHost('stopped');
  print(remote ? 'Deckhand has stopped.' : 'Deckhand is not running.');
}

async function setPaused(paused: boolean): Promise<void> {
  await useControl((control) => control('setPaused', { paused }));
  print(paused ? 'All agents are paused.' : 'Agents can go on.');
}
