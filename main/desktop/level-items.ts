import { levelMeanings, type Level } from '../contract/access.ts';
import type { Preview } from '../contract/control/access.ts';
import { confirm, showProblem } from './dialogs.ts';
import { action, type MenuItem } from './menu-items.ts';

/** One item for each level. If there is no sandbox, that level's item says why instead. */
export function levelItems(
  offered: readonly Level[],
  noSandbox: string | null,
  item: (level: Level, label: string) => MenuItem,
): MenuItem[] {
  return offered.map((level) =>
    level === 'sandboxed' && noSandbox
      ? action('Why there is no sandbox…', () => showProblem('No sandbox', noSandbox))
      : item(level, `${level}: ${levelMeanings[level].toLowerCase()}`),
  );
}

/** True if there is nothing to warn of, or the user goes on all the same. */
export async function confirmWarnings({ effects, warnings }: Preview): Promise<boolean> {
  return warnings.length === 0 || confirm(effects[0] ?? '', warnings.join('\n\n'), 'Allow');
}
