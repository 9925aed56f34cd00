import type { Control } from '../contract/control/control.ts';
import { serverLines } from '../contract/control/server-lines.ts';
import {
  stateLabels,
  type ManifestEntrySummary,
  type ListedEntry,
  type ProjectSummary,
} from '../contract/control/projects.ts';
import { baseName } from '../contract/wording.ts';
import { confirm, showProblem } from './dialogs.ts';
import { action, limited, note, notes, separator, submenu, type MenuItem } from './menu-items.ts';

const maxProjects = 12;
const maxLinesShown = 20;

const maxTroubles = 3;

/** `troubles` go to the top of the menu. A sign-in that a client waits for is a request, and is there already. */
export async function serversMenu(
  control: Control,
): Promise<{ menu: MenuItem[]; troubles: MenuItem[] }> {
  const manifests = (await control('listProjects', {})).filter(({ exists }) => exists);
  const items = manifests.map((each) => projectItem(each, control));
  const troubles = manifests.flatMap(({ project, entries }) =>
    entries
      .filter(
        ({ status }) =>
          status.state === 'failed' ||
          status.state === 'restarting' ||
          status.state === 'needs_secret',
      )
      .map(({ name, status }) =>
        action(
          `${stateLabels[status.state]}: the server ${name}${project ? ` of ${baseName(project)}` : ''}…`,
          () => control('show', { view: 'Projects' }),
        ),
      ),
  );
  return {
    menu: items.length > 0 ? [submenu('Servers', limited(items, maxProjects, control))] : [],
    troubles: limited(troubles, maxTroubles, control),
  };
}

/** Trust is offered only where the whole entry is on show. */
function reviewItems(project: string, entry: ManifestEntrySummary, control: Control): MenuItem[] {
  const { name, hash, trust } = entry;
  const lines = notes(serverLines(entry));
  const review =
    lines.length > maxLinesShown
      ? [note('Too long to show here: review it in the window, or with deckhand trust')]
      : [
          ...lines,
          separator,
          action('Trust', () => control('trustServer', { project, name, hash })),
        ];
  const refuse = action('Refuse', () => control('refuseServer', { project, name, hash }));
  return trust === 'refused' ? review : [...review, refuse];
}

function projectItem({ project, error, entries }: ProjectSummary, control: Control): MenuItem {
  const broken = 'The manifest is broken';
  return submenu(project ? baseName(project) : 'For every project', [
    ...(error ? [action(`${broken}…`, () => showProblem(broken, error.message))] : []),
    ...entries.map((entry) => entryItem(project, entry, control)),
    ...(!error && entries.length === 0 ? [note('No servers')] : []),
  ]);
}

function entryItem(project: string | null, entry: ListedEntry, control: Control): MenuItem {
  const { name, hash, trust, problem, status } = entry;
  const enabled = entry.enabled && !status.isOffForMe;
  const verb = enabled ? 'Switch off' : 'Switch on';
  const flip = async (): Promise<void> => {
    const detail = 'This edits the manifest, and applies to every connected client at once.';
    if (!(await confirm(`${verb} ${name}?`, detail, verb))) return;
    await control('switchServer', { project, name, enabled: !enabled });
  };
  const trustStatus = (): MenuItem[] => {
    if (problem)
      return [action('Show the problem…', () => showProblem('The entry is broken', problem))];
    if (project === null) return [];
    if (trust !== 'trusted') return reviewItems(project, entry, control);
    return [action('Withdraw trust', () => control('untrustServer', { project, name }))];
  };
  const state = problem || trust === 'trusted' ? stateLabels[status.state].toLowerCase() : trust;
  const signIn = action('Sign in…', () =>
    control('beginSignIn', { project, name, opensBrowser: true }),
  );
  return {
    id: JSON.stringify([project, name, hash, 'entry']),
    ...submenu(`${name} (${state})`, [
      ...(status.state === 'needs_sign_in' ? [signIn] : []),
      ...trustStatus(),
      action(`${verb}…`, flip),
    ]),
  };
}
