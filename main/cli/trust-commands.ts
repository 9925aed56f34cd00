import type { Command } from 'commander';
import { serverLines } from '../contract/control/server-lines.ts';
import { Failure } from '../platform/errors.ts';
import { askYesOrNo } from './confirm.ts';
import { describeProject, trustOf } from './describe-project.ts';
import { print } from './print.ts';
import { useControl } from './use-control.ts';
import { userInput } from './user-input.ts';

interface TrustOptions {
  yes?: boolean;
  only?: string[];
  revoke?: boolean;
}

export function addTrustCommands(program: Command): void {
  program
    .command('trust <folder>')
    .description("show the servers in a project's manifest, and approve them")
    .option('-y, --yes', 'approve without asking')
    .option('--only <names...>', 'just these servers')
    .option('--revoke', 'withdraw trust, or forget a refusal')
    .action(trust);
}

/** No control connection stays open while the user reads: with no host, it would hold the lock. */
async function trust(folder: string, { yes, only, revoke }: TrustOptions): Promise<void> {
  const { project, manifest, exists, error, entries } = await describeProject(folder);
  if (error) throw new Failure('invalid_manifest', error.message);
  if (!exists) throw new Failure('not_found', `There is no manifest at ${manifest}.`);
  const unknownName = only?.find((name) => !entries.some((entry) => entry.name === name));
  if (unknownName) throw new Failure('not_found', `${manifest} has no server "${unknownName}".`);
  const chosen = entries.filter(({ name }) => only?.includes(name) ?? true);
  print(manifest);

  for (const entry of chosen) {
    const { name, hash, problem } = entry;
    if (revoke) {
      await useControl((control) => control('untrustServer', { project, name }));
      print(`${name} is not trusted.`);
      continue;
    }
    print('');
    print(`${name} (${trustOf(entry)})`);
    for (const line of problem ? [problem] : serverLines(entry)) print(`  ${line}`);
    if (problem || entry.trust === 'trusted' || !(yes || (await ask()))) continue;
    await useControl((control) => control('trustServer', { project, name, hash }));
    print(
      `  Trusted.${entry.transport === 'stdio' ? ' It runs only where the folder is approved for commands.' : ''}`,
    );
  }
}

async function ask(): Promise<boolean> {
  if (!userInput().isTTY) {
    print('  Not trusted: there is no terminal to ask on. Add --yes to approve.');
    process.exitCode = 1;
    return false;
  }
  return askYesOrNo('  Trust it?');
}
