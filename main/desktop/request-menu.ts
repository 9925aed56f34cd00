import { covers, levels } from '../contract/access.ts';
import type { Control } from '../contract/control/control.ts';
import {
  allowLabel,
  requestLines,
  requestTitle,
  type ApprovalRequest,
  type Choices,
} from '../contract/control/requests.ts';
import { pickFolder } from './dialogs.ts';
import { confirmWarnings, levelItems } from './level-items.ts';
import { action, limited, notes, separator, submenu, type MenuItem } from './menu-items.ts';

const maxRequests = 5;
const maxLines = 20;

export function requestMenu(
  requests: ApprovalRequest[],
  noSandbox: string | null,
  control: Control,
): MenuItem[] {
  const items = requests.map((request): MenuItem => {
    const { id } = request;
    const diffs =
      request.kind === 'held'
        ? request.files.flatMap(({ diff }) => diff.trimEnd().split('\n', maxLines + 1))
        : [];
    const lines = notes([...requestLines(request), ...diffs]);
    // Nothing is offered that cannot be shown whole.
    const review =
      lines.length > maxLines
        ? [action('Review it in the window…', () => control('show', { view: 'Roots' }))]
        : [...lines, separator, ...allowItems(request, noSandbox, control)];
    const refuse = action('Refuse', () => control('refuseRequest', { id }));
    return { id, ...submenu(requestTitle(request), [...review, refuse]) };
  });
  return limited(items, maxRequests, control);
}

function allowItems(
  request: ApprovalRequest,
  noSandbox: string | null,
  control: Control,
): MenuItem[] {
  async function allow(choices: Choices): Promise<void> {
    const answer = { id: request.id, ...choices };
    if (await confirmWarnings(await control('previewRequest', answer)))
      await control('allowRequest', answer);
  }
  const asAsked = action(allowLabel(request), () => allow({}));
  if (request.kind === 'host')
    return [asAsked, action('Allow for all projects', () => allow({ forAll: true }))];
  if (request.kind !== 'folder') return [asAsked];

  const offered = levels.filter((level) => !covers(request.heldLevel, level));
  return levelItems(offered, noSandbox, (level, label) =>
    action(`Allow ${label}`, async () => {
      const folder = request.folder ?? (await pickFolder(`Pick a folder for ${request.client}`));
      if (folder) await allow({ level, folder });
    }),
  );
}
