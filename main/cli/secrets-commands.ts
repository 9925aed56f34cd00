import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { print, printJson, printTable } from './print.ts';
import { describeProject } from './describe-project.ts';
import { useControl } from './use-control.ts';
import { userInput } from './user-input.ts';

export function addSecretsCommands(program: Command): void {
  const secrets = program
    .command('secrets')
    .description('keep the values of ${secret:NAME} in the keychain');
  secrets
    .command('set <name> [folder]')
    .description("take a secret from stdin, for the folder's project or else for all")
    .action(async (name: string, folder?: string) => {
      const project = await projectOf(folder);
      const value = await readValue(name);
      await useControl((control) => control('setSecret', { project, name, value }));
      print(`Set ${name} for ${project ?? 'all projects'}.`);
    });
  secrets
    .command('list')
    .description('show their names, never their values')
    .option('--json', 'print JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const all = await useControl((control) => control('listSecrets', {}));
      if (json) printJson(all);
      else if (all.length === 0) print('There are no secrets.');
      else
        printTable(all.map(({ name, project, store }) => [name, project ?? 'all projects', store]));
    });
  secrets
    .command('remove <name> [folder]')
    .description('remove a secret')
    .action(async (name: string, folder?: string) => {
      const project = await projectOf(folder);
      await useControl((control) => control('removeSecret', { project, name }));
      print(`Removed ${name}.`);
    });
}

async function projectOf(folder: string | undefined): Promise<string | null> {
  return folder ? (await describeProject(folder)).project : null;
}

/** What is typed at a terminal is not shown. */
async function readValue(name: string): Promise<string> {
  if (!userInput().isTTY) return (await text(userInput())).replace(/\r?\n$/, '');
  process.stderr.write(`The value of ${name}: `);
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  using terminal = createInterface({ input: userInput(), output, terminal: true });
  return await terminal.question('').finally(() => process.stderr.write('\n'));
}
