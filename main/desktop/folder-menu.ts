import path from 'node:path';
import {
  describeGrantee,
  granteeOf,
  levels,
  type Grant,
  type Grantee,
} from '../contract/access.ts';
import type { ListedRoot } from '../contract/control/access.ts';
import type { Control, ControlInput } from '../contract/control/control.ts';
import { baseName } from '../contract/wording.ts';
import { confirm, pickFolder } from './dialogs.ts';
import { confirmWarnings, levelItems } from './level-items.ts';
import { action, limited, note, notes, separator, submenu, type MenuItem } from './menu-items.ts';

const maxListed = 12;

/** One submenu for all folders, with those in use first. */
export async function folderMenu(noSandbox: string | null, control: Control): Promise<MenuItem> {
  const [roots, refusals] = await Promise.all([
    control('listRoots', {}),
    control('listRefusals', {}),
  ]);

  async function grant(input: ControlInput<'setGrant'>): Promise<void> {
    if (await confirmWarnings(await control('previewGrant', input)))
      await control('setGrant', input);
  }

  async function revoke(folder: string, grantee?: Grantee): Promise<void> {
    const { effects } = await control('previewRevoke', { folder, grantee });
    if (await confirm(`Revoke access to ${baseName(folder)}?`, effects.join('\n'), 'Revoke'))
      await control('revokeGrants', { folder, grantee });
  }

  function grantItem(each: Grant): MenuItem {
    const { folder, level: current } = each;
    const grantee = granteeOf(each);
    const choices = levelItems(levels, noSandbox, (level, label) =>
      action(`${level === current ? '✓ ' : ''}${label}`, () => grant({ folder, grantee, level })),
    );
    const last =
      current === 'none' ? [] : [separator, action('Revoke…', () => revoke(folder, grantee))];
    return submenu(`${describeGrantee(each, baseName)}: ${current}`, [...choices, ...last]);
  }

  const rootItem = (root: ListedRoot): MenuItem => ({
    id: root.path,
    ...submenu(`${shortName(root.path, roots)} (${root.missing ? 'missing' : root.level})`, [
      ...notes([root.path]),
      separator,
      ...root.grants.map(grantItem),
      ...(root.grants.some(({ level }) => level !== 'none')
        ? [action('Revoke all…', () => revoke(root.path))]
        : []),
    ]),
  });

  const add = levelItems(levels, noSandbox, (level, label) =>
    action(`${label}…`, async () => {
      const folder = await pickFolder(`Approve a folder at the level ${level}`);
      if (folder) await grant({ folder, grantee: { kind: 'own' }, level });
    }),
  );
  const refused = refusals.map(({ folder, scope }) => ({
    id: `${folder} ${scope}`,
    ...action(`Let ${baseName(scope)} ask for ${baseName(folder ?? 'a folder')} again`, () =>
      control('clearRefusal', { folder, scope }),
    ),
  }));
  const inUseFirst = roots.toSorted(
    (a, b) => Math.sign(b.clients.length) - Math.sign(a.clients.length),
  );
  return submenu('Folders', [
    ...(roots.length > 0
      ? limited(inUseFirst.map(rootItem), maxListed, control)
      : [note('No folder is approved yet')]),
    separator,
    submenu("Add a folder, for its own project's agents", add),
    ...(refused.length > 0 ? [submenu('Refused', limited(refused, maxListed, control))] : []),
  ]);
}

/** The folder's name, with its parent's if another root has the same. */
function shortName(folder: string, roots: ListedRoot[]): string {
  const name = baseName(folder);
  const isShared = roots.some((root) => root.path !== folder && baseName(root.path) === name);
  return isShared ? path.join(baseName(path.dirname(folder)), name) : name;
}
