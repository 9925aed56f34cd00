import type { Command } from 'commander';
import { describeHost } from '../contract/control/network.ts';
import { Failure } from '../platform/errors.ts';
import { absolutePath } from '../platform/home-path.ts';
import { isFolder, realPathOf } from '../platform/paths.ts';
import { describeProject } from './describe-project.ts';
import { print, printJson, printTable } from './print.ts';
import { useControl } from './use-control.ts';

export function addNetworkCommands(program: Command): void {
  const network = program
    .command('network')
    .description('choose the hosts that sandboxed commands can reach');
  network
    .command('allow <host> [folder]')
    .description(
      'allow example.com, *.example.com, localhost:5432 or *; without a folder, for all projects',
    )
    .action(allow);
  network
    .command('list')
    .description('list allowed and refused hosts')
    .option('--json', 'print JSON')
    .action(list);
  network
    .command('remove <host> [folder]')
    .description('forget that a host was allowed or refused')
    .action(remove);
}

async function allow(given: string, folder: string | undefined): Promise<void> {
  const scope = await scopeOf(folder);
  if (scope && !isFolder(scope))
    throw new Failure('not_found', `${scope} is missing or is not a folder.`);
  const host = await useControl((control) => control('allowHost', { host: given, scope }));
  print(`Sandboxed commands in ${scope ?? 'every project'} can reach ${describeHost(host)}.`);
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const rules = await useControl((control) => control('listNetworkRules', {}));
  if (json) printJson(rules);
  else if (rules.length === 0) print('No host is allowed yet. A sandboxed command asks for each.');
  else
    printTable(
      rules.map(({ host, isAllowed, scope }) => [
        host,
        isAllowed ? 'allowed' : 'refused',
        scope ?? 'all projects',
      ]),
    );
}

async function remove(host: string, folder: string | undefined): Promise<void> {
  const scope = await scopeOf(folder);
  await useControl((control) => control('removeNetworkRule', { host, scope }));
  print('Removed.');
}

/** A subfolder stands for its project, which is what a connection there works in. */
async function scopeOf(folder: string | undefined): Promise<string | null> {
  if (folder === undefined) return null;
  const real = realPathOf(absolutePath(folder));
  return isFolder(real) ? (await describeProject(real)).project : real;
}
