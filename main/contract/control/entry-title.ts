import { baseName, counted } from '../wording.ts';
import type { HistoryEntry } from './history.ts';

/** One line that says what an entry did. */
export function entryTitle({
  kind,
  tool,
  command,
  paths,
  counts,
  isChanging,
}: HistoryEntry): string {
  if (command !== null) return command.trim().split(/\r?\n/, 1)[0] ?? '';
  const [first] = paths;
  if (!first) return tool === 'undo' ? 'Undo' : counted(counts.steps, 'step');
  const others = (counts.changes || counts.steps) - 1;
  const verb = kind === 'batch' && !isChanging ? 'Read ' : '';
  return `${verb}${baseName(first)}${others > 0 ? ` and ${others.toLocaleString()} more` : ''}`;
}
