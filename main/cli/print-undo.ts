import type { UndoConflict, UndoResult } from '../contract/control/history.ts';
import { describeConflict, describeUndo } from '../contract/control/undo-wording.ts';
import { counted } from '../contract/wording.ts';
import { print, printDiff } from './print.ts';

const maxListed = 200;

export function printUndoResult(result: UndoResult, isPreview: boolean): void {
  if (!result.isUndone) return printConflicts(result.conflicts, result.others);
  const { changes, remarks } = describeUndo(result, isPreview, maxListed);
  if (changes.length === 0) print('No file needs to change.');
  for (const line of [...changes, ...remarks]) print(line);
  if (!isPreview) print(`Done. To take this back: deckhand undo ${result.ref}`);
}

function printConflicts(conflicts: UndoConflict[], others: number): void {
  print('Nothing was undone, because later changes conflict with it:');
  for (const conflict of conflicts) {
    print(`  ${describeConflict(conflict)}`);
    for (const { title, diff } of conflict.sides) {
      print('');
      print(`${title}:`);
      printDiff(diff);
    }
  }
  print('');
  if (others > 0)
    print(
      `Add --skip-conflicts to undo the other ${counted(others, 'file')}, or name some with --path.`,
    );
  print('Add --force to overwrite the later changes. That can be undone too.');
}
