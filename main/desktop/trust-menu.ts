import type { Control } from '../contract/control/control.ts';
import { entryLines } from '../contract/control/entry-lines.ts';
import type { EntrySummary, ProjectSummary } from '../contract/control/projects.ts';
import { confirm, showProblem } from './dialogs.ts';
import { action, note, separator, submenu, type MenuItem, type MenuSection } from './menu-items.ts';

const maxRequestsShown = 10;
const maxLinesShown = 20;
/** Menus cut a longer label short, and what is cut could be the harmful part. */
const lineOfText = /.{1,70}/gsu;

export async function trustMenu(control: Control): Promise<MenuSection> {
  const [requests, projects] = await Promise.all([
    control('listTrustRequests', {}),
    control('listProjects', {}),
  ]);
  const manifests = projects.filter(({ exists }) => exists);
  return {
    requests: requests.slice(0, maxRequestsShown).map(({ id, project, entry }) => ({
      id,
      ...submenu(
        `${project} wants to mount the server ${entry.name}`,
        reviewItems(project, entry, control),
      ),
    })),
    items:
      manifests.length > 0
        ? [
            submenu(
              'Servers',
              manifests.map((each) => projectItem(each, control)),
            ),
          ]
        : [],
  };
}

/** Trust is offered only where the whole entry is on show. */
function reviewItems(project: string, entry: EntrySummary, control: Control): MenuItem[] {
  const { name, hash, trust } = entry;
  const lines = entryLines(entry).flatMap((line) => line.match(lineOfText) ?? []);
  const review =
    lines.length > maxLinesShown
      ? [note('Too long to show here: review it in the window, or with deckhand trust')]
      : [
          ...lines.map(note),
          separator,
          action('Trust', () => control('trustEntry', { project, name, hash })),
        ];
  const refuse = action('Refuse', () => control('refuseEntry', { project, name, hash }));
  return trust === 'refused' ? review : [...review, refuse];
}

function projectItem({ project, error, entries }: ProjectSummary, control: Control): MenuItem {
  const broken = 'The manifest is broken';
  return submenu(project ?? 'For every project', [
    ...(error ? [action(`${broken}…`, () => showProblem(broken, error.message))] : []),
    ...entries.map((entry) => entryItem(project, entry, control)),
    ...(!error && entries.length === 0 ? [note('No servers')] : []),
  ]);
}

function entryItem(project: string | null, entry: EntrySummary, control: Control): MenuItem {
  const { name, hash, enabled, trust, problem } = entry;
  const verb = enabled ? 'Switch off' : 'Switch on';
  const flip = async (): Promise<void> => {
    const detail = 'This edits the manifest, and applies to every connected client at once.';
    if (!(await confirm(`${verb} ${name}?`, detail, verb))) return;
    await control('switchEntry', { project, name, enabled: !enabled });
  };
  const trustStatus = (): MenuItem[] => {
    if (problem)
      return [action('Show the problem…', () => showProblem('The entry is broken', problem))];
    if (project === null) return [];
    if (trust !== 'trusted') return reviewItems(project, entry, control);
    return [action('Withdraw trust', () => control('untrustEntry', { project, name }))];
  };
  const state = problem ? 'broken' : trust === 'trusted' ? (enabled ? 'on' : 'off') : trust;
  return {
    id: JSON.stringify([project, name, hash, 'entry']),
    ...submenu(`${name} (${state})`, [...trustStatus(), action(`${verb}…`, flip)]),
  };
}
