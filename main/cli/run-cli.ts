import { Command } from 'commander';
import { visibleText } from '../contract/wording.ts';
import { version } from '../platform/version.ts';
import { addHelpExamples } from './help-examples.ts';
import { addHistoryCommands } from './history-commands.ts';
import { addHostCommands } from './host-commands.ts';
import { addJobsCommands } from './jobs-commands.ts';
import { addNetworkCommands } from './network-commands.ts';
import { addRequestCommands } from './request-commands.ts';
import { addRootsCommands } from './roots-commands.ts';
import { addSecretsCommands } from './secrets-commands.ts';
import { addServersCommands } from './servers-commands.ts';
import { addSetupCommands } from './setup-commands.ts';
import { addTrustCommands } from './trust-commands.ts';
import { addUndoCommands } from './undo-commands.ts';

export function createProgram(): Command {
  const program = new Command('deckhand')
    .description(
      'Gives coding agents files and tools, under limits that you set. With no command, opens the app.',
    )
    .version(version);

  // Listed here for the help alone: the entry runs the bridge without loading this file.
  program
    .command('mcp')
    .description('be an MCP server on stdio; this is what a client launches')
    .option('--project <folder>', "the working folder, instead of the client's")
    .option('--root <folder>', 'reach only this folder; may be repeated')
    .option('--only <servers>', 'some of ops,shell,project');
  addHostCommands(program);
  addRequestCommands(program);
  addNetworkCommands(program);
  addRootsCommands(program);
  addTrustCommands(program);
  addServersCommands(program);
  addSecretsCommands(program);
  addJobsCommands(program);
  addHistoryCommands(program);
  addUndoCommands(program);
  addSetupCommands(program);
  addHelpExamples(program);
  return program;
}

export async function runCli(args: string[]): Promise<void> {
  try {
    if (args.length === 0) await (await import('./open-app.ts')).openApp();
    else await createProgram().parseAsync(args, { from: 'user' });
  } catch (error) {
    console.error(
      `deckhand: ${visibleText(error instanceof Error ? error.message : String(error))}`,
    );
    process.exitCode = 1;
  }
}
