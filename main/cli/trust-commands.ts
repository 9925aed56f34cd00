import type { Command } from 'commander';
import { entryLines } from '../contract/control/entry-lines.ts';
import type { EntrySummary, ProjectSummary } from '../contract/control/projects.ts';
import { Failure } from '../platform/errors.ts';
import { absolutePath } from '../platform/home-path.ts';
import { quote } from '../platform/shell-quote.ts';
import { askYesOrNo } from './confirm.ts';
import { print, printJson } from './print.ts';
import { useControl } from './use-control.ts';

interface TrustOptions {
  yes?: boolean;
  only?: string[];
  revoke?: boolean;
}

const lastLogLines = 5;

export function addTrustCommands(program: Command): void {
  program
    .command('trust <folder>')
    .description("show the servers in a project's manifest, and approve them")
    .option('-y, --yes', 'approve without asking')
    .option('--only <names...>', 'just these servers')
    .option('--revoke', 'withdraw trust, or forget a refusal')
    .action(trust);
  const servers = program.command('servers').description('list and switch mounted servers');
  servers
    .command('list')
    .description("show each manifest, and each connection's servers")
    .option('--json', 'print JSON')
    .action(list);
  for (const word of ['on', 'off']) {
    servers
      .command(`${word} <name> [folder]`)
      .description(`switch a project's server ${word} in its manifest`)
      .option('--user', 'a user-level server')
      .action(async (name: string, folder: string | undefined, { user }: { user?: boolean }) => {
        const project = user ? null : (await describe(folder ?? '.')).project;
        await useControl((control) =>
          control('switchEntry', { project, name, enabled: word === 'on' }),
        );
        print(`Switched ${name} ${word}.`);
      });
  }
}

/** No control connection stays open while the user reads: with no host, it would hold the lock. */
async function trust(folder: string, { yes, only, revoke }: TrustOptions): Promise<void> {
  const { project, manifest, exists, error, entries } = await describe(folder);
  if (error) throw new Failure('invalid_manifest', error.message);
  if (!exists) throw new Failure('not_found', `There is no manifest at ${manifest}.`);
  const unknownName = only?.find((name) => !entries.some((entry) => entry.name === name));
  if (unknownName) throw new Failure('not_found', `${manifest} has no server "${unknownName}".`);
  const chosen = entries.filter(({ name }) => only?.includes(name) ?? true);
  print(manifest);

  for (const entry of chosen) {
    const { name, hash, problem } = entry;
    if (revoke) {
      await useControl((control) => control('untrustEntry', { project, name }));
      print(`${name} is not trusted.`);
      continue;
    }
    print('');
    print(`${name} (${statusOf(entry)})`);
    for (const line of problem ? [problem] : entryLines(entry)) print(`  ${line}`);
    if (problem || entry.trust === 'trusted' || !(yes || (await ask()))) continue;
    await useControl((control) => control('trustEntry', { project, name, hash }));
    print(
      `  Trusted.${entry.transport === 'stdio' ? ' It runs only where the folder is approved for commands.' : ''}`,
    );
  }
}

async function ask(): Promise<boolean> {
  if (!process.stdin.isTTY) {
    print('  Not trusted: there is no terminal to ask on. Add --yes to approve.');
    process.exitCode = 1;
    return false;
  }
  return askYesOrNo('  Trust it?');
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const projects = await useControl((control) => control('listProjects', {}));
  if (json) return printJson(projects);
  for (const { manifest, exists, error, entries, connections } of projects) {
    print(exists ? manifest : `${manifest} (no such file)`);
    if (error) print(`  ${error.message}`);
    for (const entry of entries)
      print(`  ${entry.name} (${statusOf(entry)}): ${entry.problem ?? entry.target}`);
    for (const { client, servers } of connections) {
      for (const { name, origin, state, problem, tools, stderr, missingGrant } of servers) {
        print(
          `  ${client}: ${name} (${origin}, ${state}, ${tools.length} tools) ${problem ?? ''}`.trimEnd(),
        );
        if (missingGrant)
          print(
            `    Run: deckhand roots add ${quote(missingGrant.folder)} --access ${missingGrant.level}`,
          );
        const said = problem ? stderr.split(/\r?\n/).filter(Boolean).slice(-lastLogLines) : [];
        for (const line of said) print(`    ${line}`);
      }
    }
  }
}

function describe(folder: string): Promise<ProjectSummary & { project: string }> {
  return useControl((control) => control('describeProject', { folder: absolutePath(folder) }));
}

function statusOf({ enabled, problem, trust: trustStatus }: EntrySummary): string {
  return `${problem ? 'broken' : trustStatus}${enabled ? '' : ', off'}`;
}
