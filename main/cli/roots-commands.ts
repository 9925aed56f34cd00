import { Option, type Command } from 'commander';
import { levelMeanings, levels, type Level } from '../contract/access.ts';
import type { ListedRoot } from '../contract/control/access.ts';
import { absolutePath } from '../platform/home-path.ts';
import { print, printJson, printTable } from './print.ts';
import { useControl } from './use-control.ts';

interface AddOptions {
  access: Level;
  for?: string;
  shared?: boolean;
}

export function addRootsCommands(program: Command): void {
  const roots = program.command('roots').description('approve, list and revoke folders');
  roots
    .command('add <folder>')
    .description('approve a folder, or change its level')
    .addOption(
      new Option('--access <level>', 'what agents may do there')
        .choices(levels)
        .makeOptionMandatory(),
    )
    .option(
      '--for <project-or-client>',
      'also let in this project (a path) or client (a name, if it has no project)',
    )
    .option('--shared', 'let every connection in')
    .option('--no-shared', 'stop sharing it')
    .action(add);
  roots
    .command('list')
    .description('show the approved folders')
    .option('--json', 'print JSON')
    .action(list);
  roots
    .command('remove <folder>')
    .description('revoke a folder, or forget that you refused it')
    .action(remove);
}

async function add(
  folder: string,
  { access: level, for: whom, shared }: AddOptions,
): Promise<void> {
  const scope = whom && /^[.~]|[\\/]/.test(whom) ? absolutePath(whom) : whom;
  const root = await useControl((control) =>
    control('addRoot', { path: absolutePath(folder), level, scope, shared }),
  );
  print(`Approved ${root.path} at the level ${level}: ${levelMeanings[level].toLowerCase()}.`);
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const [roots, refusals] = await useControl((control) =>
    Promise.all([control('listRoots', {}), control('listRefusals', {})]),
  );
  if (json) return printJson(roots);
  if (roots.length === 0)
    print('No folder is approved. Try: deckhand roots add FOLDER --access write');
  printTable([
    ...roots.map((root) => [root.level, root.path, remarks(root)]),
    ...refusals.map(({ folder, scope }) => ['refused', folder ?? '(any folder)', `for ${scope}`]),
  ]);
}

function remarks({ path: folder, missing, shared, scopes }: ListedRoot): string {
  const others = scopes.filter((scope) => scope !== folder).map((scope) => `for ${scope}`);
  return [missing && 'missing', shared && 'shared', ...others].filter(Boolean).join(', ');
}

async function remove(folder: string): Promise<void> {
  await useControl((control) => control('removeRoot', { path: absolutePath(folder) }));
  print(`Removed ${absolutePath(folder)}.`);
}
