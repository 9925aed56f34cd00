import type { Control } from '../contract/control/control.ts';
import type { SessionSummary, UndoResult } from '../contract/control/history.ts';
import { describeUndo } from '../contract/control/undo-wording.ts';
import { baseName } from '../contract/wording.ts';
import { confirm } from './dialogs.ts';
import { action, submenu, type MenuItem } from './menu-items.ts';

const maxPathsShown = 12;

/** The latest sessions that changed files, each with a way to take it back. */
export async function sessionsMenu(control: Control): Promise<MenuItem[]> {
  // By their start, or two busy agents would keep swapping places, which closes the menu.
  const items = (await control('listSessions', {}))
    .toSorted((a, b) => b.startedAt - a.startedAt)
    .map((session) => {
      const { client, project, startedAt } = session;
      const time = new Date(startedAt).toLocaleTimeString(undefined, { timeStyle: 'short' });
      return submenu(`${client} in ${baseName(project)}, from ${time}`, [
        action('Show in History', () => control('show', { view: 'History' })),
        action('Undo this session…', () => undoSession(session, control)),
      ]);
    });
  return items.length > 0 ? [submenu('Latest sessions', items)] : [];
}

async function undoSession({ ref, client }: SessionSummary, control: Control): Promise<void> {
  const request = { ref, scope: 'session' } as const;
  const preview = await control('undo', { ...request, isPreview: true });
  if (
    preview.isUndone &&
    !(await confirm(`Undo all that ${client} did?`, describe(preview), 'Undo'))
  )
    return;
  if (preview.isUndone && (await control('undo', request)).isUndone) return;
  const detail = 'Later changes conflict with it. History shows both sides, and the ways on.';
  if (await confirm('Nothing was undone', detail, 'Open History'))
    await control('show', { view: 'History' });
}

function describe(preview: UndoResult & { isUndone: true }): string {
  const { changes, remarks } = describeUndo(preview, true, maxPathsShown);
  return [...changes, ...remarks].join('\n');
}
