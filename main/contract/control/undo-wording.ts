import type { UndoConflict, UndoResult } from './history.ts';

/** What an undo does or would do, a line for each file, and what else the user should know. */
export function describeUndo(
  { restored, removed, merged, notRestored, notes }: UndoResult & { isUndone: true },
  isPreview: boolean,
  maxLines: number,
): { changes: string[]; remarks: string[] } {
  const [restore, remove] = isPreview ? ['Restore', 'Remove'] : ['Restored', 'Removed'];
  const kept = new Set(merged);
  const clip = (lines: string[]): string[] =>
    lines.length > maxLines
      ? [...lines.slice(0, maxLines), `and ${(lines.length - maxLines).toLocaleString()} more`]
      : lines;
  return {
    changes: clip([
      ...merged.map((name) => `${restore} ${name}, keeping later edits`),
      ...removed.map((name) => `${remove} ${name}`),
      ...restored.filter((name) => !kept.has(name)).map((name) => `${restore} ${name}`),
    ]),
    remarks: [
      ...clip(notRestored.map(({ path, reason }) => `Not restored: ${path}: ${reason}`)),
      ...notes,
    ],
  };
}

export function describeConflict({ path, since, by, cause }: UndoConflict): string {
  const author = by ? `${by.client} in ${by.ref}` : 'another program';
  return cause ? `${path}: ${cause}` : `${path} was ${since} by ${author}`;
}
