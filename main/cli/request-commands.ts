import { Option, type Command } from 'commander';
import { levels, type Level } from '../contract/access.ts';
import type { Control } from '../contract/control/control.ts';
import { requestLines, requestTitle, type ApprovalRequest } from '../contract/control/requests.ts';
import { absolutePath } from '../platform/home-path.ts';
import { applyConfirmed } from './confirm.ts';
import { print, printDiff } from './print.ts';
import { signIn } from './sign-in.ts';
import { useControl } from './use-control.ts';

interface AllowOptions {
  access?: Level;
  folder?: string;
  all?: boolean;
  yes?: boolean;
}

export function addRequestCommands(program: Command): void {
  program
    .command('allow <id>')
    .description('allow a request that `deckhand status` lists')
    .addOption(new Option('--access <level>', 'for a folder: another level').choices(levels))
    .option('--folder <folder>', 'for a client that named none: the folder')
    .option('--all', 'for a host: every project')
    .option('-y, --yes', 'do not ask after a warning')
    .action(allow);
  program
    .command('refuse <id>')
    .description('refuse a request that `deckhand status` lists')
    .action(refuse);
}

export function printRequest(request: ApprovalRequest): void {
  print(`${request.id}  ${requestTitle(request)}`);
  for (const line of requestLines(request)) print(`  ${line}`);
  if (request.kind === 'held') for (const { diff } of request.files) printDiff(diff);
}

async function allow(
  id: string,
  { access: level, folder, all: forAll, yes }: AllowOptions,
): Promise<void> {
  const request = await useControl((control) => findRequest(control, id));
  if (request?.kind === 'sign-in')
    return signIn({ project: request.project, name: request.server }, true);
  const answer = { id, level, folder: folder && absolutePath(folder), forAll };
  await applyConfirmed(
    async (control) => {
      await showRequest(control, id);
      return control('previewRequest', answer);
    },
    (control) => control('allowRequest', answer),
    yes,
  );
}

async function refuse(id: string): Promise<void> {
  await useControl(async (control) => {
    await showRequest(control, id);
    await control('refuseRequest', { id });
  });
  print('Refused.');
}

async function showRequest(control: Control, id: string): Promise<void> {
  const request = await findRequest(control, id);
  if (request) printRequest(request);
}

async function findRequest(control: Control, id: string): Promise<ApprovalRequest | undefined> {
  return (await control('status', {})).requests.find((each) => each.id === id);
}
