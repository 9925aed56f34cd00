import { Argument, type Command } from 'commander';
import type { Control } from '../contract/control/control.ts';
import { clientIds, type ClientId, type ClientSummary } from '../contract/control/setup.ts';
import { thisComputer } from '../core/setup/computer.ts';
import { clientHandlers } from '../host/control/client-handlers.ts';
import { createControl } from '../ipc/server/dispatch.ts';
import { findStateFolder, prepareStateFolder } from '../ipc/state-folder.ts';
import { print, printDiff, printJson, printTable } from './print.ts';

export function addSetupCommands(program: Command): void {
  const clients = program.command('clients').description('connect Deckhand to MCP clients');
  clients
    .command('list')
    .description('show the known clients, and which are connected')
    .option('--json', 'print JSON')
    .action(list);
  for (const [name, action, description] of [
    ['add', 'connect', "put Deckhand in a client's config, or bring its entry up to date"],
    ['remove', 'disconnect', "take Deckhand out of a client's config"],
  ] as const) {
    clients
      .command(name)
      .description(description)
      .addArgument(new Argument('<name>', 'the client').choices(clientIds))
      .option('--dry-run', 'show the edit without making it')
      .action((client: ClientId, { dryRun }: { dryRun?: boolean }) => edit(client, action, dryRun));
  }
  clients
    .command('snippet')
    .description('print an entry for any other client')
    .action(async () => console.log(await ownControl()('getClientSnippet', {})));
  program
    .command('doctor')
    .description('check the set-up, and say what to mend')
    .option('--json', 'print JSON')
    .action(doctor);
}

/** Runs here, not in the host: variables such as CODEX_HOME must come from the user's terminal. */
function ownControl(): Control {
  return createControl(clientHandlers(prepareStateFolder(findStateFolder()), thisComputer));
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const clients = await ownControl()('listClients', {});
  if (json) return printJson(clients);
  printTable(clients.map((client) => [client.id, stateInWords(client), client.file]));
  for (const { name, problem } of clients) if (problem) print(`${name}: ${problem}`);
}

function stateInWords({ state, isInstalled }: ClientSummary): string {
  if (state === 'off') return 'switched off';
  if (state !== 'not_connected') return state;
  return isInstalled ? 'not connected' : 'not found';
}

async function edit(
  client: ClientId,
  action: 'connect' | 'disconnect',
  isDryRun = false,
): Promise<void> {
  const control = ownControl();
  const { file, diff, token } = await control('previewClient', { client, action });
  if (!diff) return print(`${file} needs no change.`);
  printDiff(diff);
  if (isDryRun) return;
  const { name } = await control(`${action}Client`, { client, token });
  print(`${name} is ${action}ed. Restart it if it is running.`);
}

async function doctor({ json }: { json?: boolean }): Promise<void> {
  const { runChecks } = await import('../host/doctor/doctor.ts');
  const findings = await runChecks(findStateFolder());
  if (findings.some(({ level }) => level === 'problem')) process.exitCode = 1;
  if (json) return printJson(findings);
  printTable(findings.map(({ level, check, text }) => [level, check, text]));
}
