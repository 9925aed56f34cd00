import type { Command } from 'commander';
import { serverLines } from '../contract/control/server-lines.ts';
import { stateLabels } from '../contract/control/projects.ts';
import { counted } from '../contract/wording.ts';
import { Failure } from '../platform/errors.ts';
import { quote } from '../platform/shell-quote.ts';
import { askYesOrNo } from './confirm.ts';
import { print, printJson } from './print.ts';
import { signIn } from './sign-in.ts';
import { describeProject, trustOf } from './describe-project.ts';
import { useControl } from './use-control.ts';
import { userInput } from './user-input.ts';

const lastLogLines = 5;

interface Options {
  user?: boolean;
  me?: boolean;
  tool?: string;
  browser?: boolean;
}

interface AddOptions {
  user?: boolean;
  url?: string;
  header?: string[];
  env?: string[];
}

type Server = { project: string | null; name: string };

export function addServersCommands(program: Command): void {
  const servers = program.command('servers').description('add, list and sign in to MCP servers');
  const forServer = (
    verb: string,
    description: string,
    run: (server: Server, options: Options) => Promise<unknown>,
  ): Command =>
    servers
      .command(`${verb} <name> [folder]`)
      .description(description)
      .option('--user', 'a user-level server')
      .action(async (name: string, folder: string | undefined, options: Options) => {
        await run(await findServer(name, folder, options), options);
      });
  const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

  servers
    .command('list')
    .description('show each server and its state')
    .option('--json', 'print JSON')
    .action(list);
  servers
    .command('add <name> [command...]')
    .description("add a server to this project's manifest, and trust it")
    .option('--user', 'for every project')
    .option('--url <url>', 'a remote server')
    .option('--header <name: value>', 'a header to send; repeatable', repeated)
    .option('--env <name=value>', "a variable for the server's command; repeatable", repeated)
    .action(add);
  servers
    .command('import [folder]')
    .description("offer the servers in the project's and your clients' own configs")
    .option('-y, --yes', 'import without asking')
    .option('--only <names...>', 'just these servers')
    .action(importServers);
  forServer('remove', 'remove a server, with its sign-in and secrets', async (server) => {
    await useControl((control) => control('removeServer', server));
    print(`Removed ${server.name}.`);
  });
  forServer('test', 'start a server, or restart it, and say how that went', async (server) => {
    const { problem } = await useControl((control) => control('testServer', server));
    if (problem) throw new Failure('mount_failed', problem);
    print(`${server.name} works.`);
  });
  for (const word of ['on', 'off'])
    forServer(word, `switch a server ${word} in its manifest`, async (server, { me, tool }) => {
      const change = { ...server, enabled: word === 'on' };
      await useControl((control) =>
        me || tool ? control('switchForMe', { ...change, tool }) : control('switchServer', change),
      );
      print(`Switched ${tool ? `${tool} of ` : ''}${server.name} ${word}.`);
    })
      .option('--me', 'for you only, leaving the manifest alone')
      .option('--tool <tool>', 'only this tool, for you');
  forServer('login', 'sign in to a remote server', (server, { browser = true }) =>
    signIn(server, browser),
  ).option('--no-browser', 'print the address, and take the final one on stdin');
  forServer('logout', "forget a server's sign-in", async (server) => {
    await useControl((control) => control('signOut', server));
    print(`Signed out of ${server.name}.`);
  });
}

/** The project's, or the user's own if no project here has one of that name. */
async function findServer(
  name: string,
  folder: string | undefined,
  { user }: Options,
): Promise<Server> {
  if (user) return { project: null, name };
  const own = (await useControl((control) => control('listProjects', {})))
    .at(-1)
    ?.entries.some((entry) => entry.name === name);
  const described = await describeProject(folder ?? '.').catch((error: unknown) => {
    if (folder || !own) throw error;
  });
  const isInProject = described?.entries.some((entry) => entry.name === name);
  return { project: described && (isInProject || !own) ? described.project : null, name };
}

async function add(
  name: string,
  [command, ...args]: string[],
  { user, url, header = [], env = [] }: AddOptions,
): Promise<void> {
  if (Boolean(url) === Boolean(command))
    throw new Failure('invalid_arguments', 'Give either --url URL, or -- and then the command.');
  const toRecord = (pairs: string[], separator: string): object =>
    Object.fromEntries(
      pairs.map((pair) => {
        const at = pair.indexOf(separator);
        if (at < 1)
          throw new Failure('invalid_arguments', `Expected a name, "${separator}" and a value.`);
        return [pair.slice(0, at).trim(), pair.slice(at + 1).trim()];
      }),
    );
  const snippet = JSON.stringify(
    url ? { url, headers: toRecord(header, ':') } : { command, args, env: toRecord(env, '=') },
  );
  const project = user ? null : (await describeProject('.')).project;
  const { secrets } = await useControl((control) =>
    control('addServers', { project, snippet, name }),
  );
  print(`Added ${name} for ${project ?? 'every project'}.`);
  for (const secret of secrets) print(`Its token is now the secret ${secret}.`);
}

async function importServers(
  folder: string | undefined,
  { yes, only }: { yes?: boolean; only?: string[] },
): Promise<void> {
  const from = await describeProject(folder ?? '.').then(
    ({ project }) => project,
    (error: unknown) => (folder ? Promise.reject(error as Error) : null),
  );
  const { servers, problems } = await useControl((control) =>
    control('listImportable', { project: from }),
  );
  for (const problem of problems) print(`Skipped ${problem}`);
  if (servers.length === 0) print('There is nothing to import.');
  for (const { source, project, entry } of servers.filter(
    (each) => only?.includes(each.entry.name) ?? true,
  )) {
    print(`${entry.name}, from ${source}, for ${project ?? 'every project'}`);
    for (const line of serverLines(entry)) print(`  ${line}`);
    if (!yes && !userInput().isTTY)
      print('  Not imported: there is no terminal to ask on. Add --yes.');
    else if (yes || (await askYesOrNo('  Import and trust it?'))) {
      await useControl((control) =>
        control('importServer', { from, project, name: entry.name, hash: entry.hash }),
      );
      print('  Imported. Remove it from that file, or its client will list its tools twice.');
    }
  }
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const projects = await useControl((control) => control('listProjects', {}));
  if (json) return printJson(projects);
  for (const { manifest, exists, error, entries } of projects) {
    print(exists ? manifest : `${manifest} (no such file)`);
    if (error) print(`  ${error.message}`);
    for (const entry of entries) {
      const { state, problem, tools, stderr, missingGrant } = entry.status;
      print(`  ${entry.name} (${trustOf(entry)}): ${entry.problem ?? entry.target}`);
      if (state === 'invalid' || state === 'untrusted') continue;
      print(
        `    ${stateLabels[state]}${tools.length > 0 ? `, ${counted(tools.length, 'tool')}` : ''}. ${problem ?? ''}`.trimEnd(),
      );
      if (missingGrant)
        print(
          `    Run: deckhand roots add ${quote(missingGrant.folder)} --access ${missingGrant.level}`,
        );
      for (const line of problem ? stderr.split(/\r?\n/).filter(Boolean).slice(-lastLogLines) : [])
        print(`    ${line}`);
    }
  }
}
