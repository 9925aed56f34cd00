import { Argument, Option, type Command } from 'commander';
import { levels, type Grant, type Grantee, type Level } from '../contract/access.ts';
import type { Control } from '../contract/control/control.ts';
import { errorCode, Failure } from '../platform/errors.ts';
import { absolutePath } from '../platform/home-path.ts';
import { realPathOf } from '../platform/paths.ts';
import { applyConfirmed } from './confirm.ts';
import { print, printJson, printTable } from './print.ts';
import { useControl } from './use-control.ts';

interface GranteeOptions {
  for?: string;
  shared?: boolean;
}

const forFlag = '--for <project-or-client>';

export function addRootsCommands(program: Command): void {
  const roots = program.command('roots').description('approve, list and revoke folders');
  roots
    .command('add <folder>')
    .description('grant access to a folder, by default for its own project')
    .addOption(
      new Option('--access <level>', 'what agents may do there')
        .choices(levels)
        .makeOptionMandatory(),
    )
    .option(forFlag, 'for this project (a path) or client (a name, if it has no project)')
    .option('--shared', 'for every connection')
    .option('--no-shared', 'also revoke the grant for every connection')
    .option('-y, --yes', 'do not ask after a warning')
    .action(add);
  roots
    .command('list')
    .description('show the grants and refusals')
    .option('--json', 'print the grants as JSON')
    .action(list);
  roots
    .command('remove <folder>')
    .description("revoke a folder's grants or, if it has none, forget that you refused it")
    .option(forFlag, "only this project's or client's")
    .option('--shared', 'only the grant for every connection')
    .action(remove);
  roots
    .command('record')
    .description('switch the recording of a root on or off')
    .argument('<folder>')
    .addArgument(new Argument('<state>').choices(['on', 'off']))
    .action(async (folder: string, state: string) => {
      await useControl((control) =>
        control('setRecording', { folder: absolutePath(folder), isOn: state === 'on' }),
      );
      print(
        state === 'on'
          ? 'Every change there is recorded.'
          : 'Only what the file tools change there can be undone now.',
      );
    });
}

function granteesOf({ for: name, shared }: GranteeOptions): Grantee[] {
  const grantees: Grantee[] = shared ? [{ kind: 'everyone' }] : [];
  if (!name) return grantees;
  const isPath = /^[.~]|[\\/]/.test(name);
  return [
    isPath ? { kind: 'project', name: absolutePath(name) } : { kind: 'client', name },
    ...grantees,
  ];
}

async function add(
  given: string,
  options: GranteeOptions & { access: Level; yes?: boolean },
): Promise<void> {
  const folder = absolutePath(given);
  const others = granteesOf(options);
  for (const grantee of others.length > 0 ? others : [{ kind: 'own' } as const]) {
    const grant = { folder, grantee, level: options.access, includeOwn: true };
    await applyConfirmed(
      (control) => control('previewGrant', grant),
      (control) => control('setGrant', grant),
      options.yes,
    );
  }
  if (options.shared === false)
    await useControl((control) => revoke(control, folder, { kind: 'everyone' }));
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const [roots, refusals] = await useControl((control) =>
    Promise.all([control('listRoots', {}), control('listRefusals', {})]),
  );
  if (json) return printJson(roots);
  if (roots.length === 0)
    print('No folder is approved. Try: deckhand roots add FOLDER --access write');
  printTable([
    ...roots.flatMap(({ grants, missing }) =>
      grants.map((grant) => [
        grant.level,
        grant.folder,
        [missing && 'missing', granteeInWords(grant)].filter(Boolean).join(', '),
      ]),
    ),
    ...refusals.map(({ folder, scope, level }) => [
      'refused',
      folder ?? '(any folder)',
      `for ${scope}, from ${level} up`,
    ]),
  ]);
}

function granteeInWords({ kind, name, folder }: Grant): string {
  if (kind === 'everyone') return 'shared';
  return name === folder ? '' : `for ${name}`;
}

async function remove(given: string, options: GranteeOptions): Promise<void> {
  const folder = absolutePath(given);
  const grantees = granteesOf(options);
  await useControl(async (control) => {
    for (const grantee of grantees.length > 0 ? grantees : [undefined]) {
      if ((await revoke(control, folder, grantee)) || (await forget(control, folder, grantee)))
        continue;
      throw new Failure(
        'not_found',
        `${folder} ${grantee ? 'has no such grant' : 'is not a root'}.`,
      );
    }
  });
}

/** False if there is no such grant. */
async function revoke(control: Control, folder: string, grantee?: Grantee): Promise<boolean> {
  try {
    const { effects } = await control('previewRevoke', { folder, grantee });
    await control('revokeGrants', { folder, grantee });
    for (const effect of effects) print(effect);
    return true;
  } catch (error) {
    if (errorCode(error) === 'not_found') return false;
    throw error;
  }
}

/** False if there is no such refusal. */
async function forget(control: Control, folder: string, grantee?: Grantee): Promise<boolean> {
  const name = grantee && 'name' in grantee ? grantee.name : undefined;
  const isMeant = (scope: string): boolean =>
    !grantee || (name !== undefined && [name, realPathOf(name)].includes(scope));
  const refusals = (await control('listRefusals', {})).filter(
    (refusal) => refusal.folder === realPathOf(folder) && isMeant(refusal.scope),
  );
  for (const { folder: refused, scope } of refusals) {
    await control('clearRefusal', { folder: refused, scope });
    print(`${scope} may ask for ${folder} again.`);
  }
  return refusals.length > 0;
}
