import {
  commandLevel,
  covers,
  levelMeanings,
  levels,
  type AccessRequest,
  type Level,
  type Refusal,
} from '../contract/access.ts';
import type { ListedRoot } from '../contract/control/access.ts';
import type { Control } from '../contract/control/control.ts';
import { confirm, pickFolder, showProblem } from './dialogs.ts';
import { action, note, separator, submenu, type MenuItem, type MenuSection } from './menu-items.ts';

/** One item for each level. A level that cannot be had says why instead. */
type Offer = (item: (level: Level) => MenuItem) => MenuItem[];

export async function accessMenu(control: Control): Promise<MenuSection> {
  const [{ requests, problems }, roots, refusals] = await Promise.all([
    control('status', {}),
    control('listRoots', {}),
    control('listRefusals', {}),
  ]);
  // The self-test waits until somebody asks for commands.
  const test = requests.some(({ level }) => covers(level, commandLevel));
  const noSandbox = await control('getSandboxProblem', { test });
  const offer: Offer = (item) =>
    levels.map((level) =>
      level === 'sandboxed' && noSandbox
        ? action('Why there is no sandbox…', () => showProblem('No sandbox', noSandbox))
        : item(level),
    );
  const refused = refusals.map((refusal) => refusalItem(refusal, control));
  const damage = 'Stored data was damaged';
  return {
    requests: [
      ...requests.map((request) => ({ id: request.id, ...requestItem(request, control, offer) })),
      ...problems.map((problem) => action(`${damage}…`, () => showProblem(damage, problem))),
    ],
    items: [
      ...(roots.length > 0
        ? roots.map((root) => rootItem(root, control, offer))
        : [note('No folder is approved yet')]),
      submenu(
        'Add a folder',
        offer((level) => action(`${levelLabel(level)}…`, () => addRoot(level, control))),
      ),
      ...(refused.length > 0 ? [submenu('Refused', refused)] : []),
    ],
  };
}

function requestItem(request: AccessRequest, control: Control, offer: Offer): MenuItem {
  const { id, client, folder, scope } = request;
  const approve = async (level: Level): Promise<void> => {
    const picked = folder ?? (await pickFolder(`Pick a folder for ${client}`));
    if (picked) await control('approveRequest', { id, level, folder: picked });
  };
  const where =
    scope === folder || scope === client ? [] : [separator, note(`It is working in ${scope}`)];
  return submenu(`${client} asks for ${request.level} access to ${folder ?? 'a folder'}`, [
    ...offer((level) => action(`Allow ${levelLabel(level)}`, () => approve(level))),
    separator,
    action('Refuse', () => control('refuseRequest', { id })),
    ...where,
  ]);
}

function rootItem(
  { path, level: current, shared, missing }: ListedRoot,
  control: Control,
  offer: Offer,
): MenuItem {
  const revoke = async (): Promise<void> => {
    const isSure = await confirm(
      `Revoke ${path}?`,
      'Agents lose their access at once. Your files stay as they are.',
      'Revoke',
    );
    if (isSure) await control('removeRoot', { path });
  };
  return submenu(`${path} (${missing ? 'missing' : current})`, [
    ...offer((level) =>
      action(levelLabel(level), () => control('addRoot', { path, level }), {
        type: 'radio',
        checked: level === current,
      }),
    ),
    separator,
    action(
      'Share with every project',
      () => control('addRoot', { path, level: current, shared: !shared }),
      { type: 'checkbox', checked: shared },
    ),
    action('Revoke…', revoke),
  ]);
}

function refusalItem(refusal: Refusal, control: Control): MenuItem {
  const { folder, scope } = refusal;
  return action(`Let ${scope} ask for ${folder ?? 'a folder'} again`, () =>
    control('clearRefusal', refusal),
  );
}

async function addRoot(level: Level, control: Control): Promise<void> {
  const path = await pickFolder(`Approve a folder at the level ${level}`);
  if (path) await control('addRoot', { path, level });
}

function levelLabel(level: Level): string {
  return `${level}: ${levelMeanings[level].toLowerCase()}`;
}
