import type { Control } from '../contract/control/control.ts';
import { visibleText } from '../contract/wording.ts';
import { withControl } from '../host/with-control.ts';
import { findStateFolder } from '../ipc/state-folder.ts';
import { withProgress } from './progress.ts';

const labels: Record<string, string> = {
  undo: 'Going through the changes',
  listChanges: 'Comparing',
  listHistory: 'Searching',
  forgetProject: 'Erasing',
};

/** Runs a command's work, whether or not a host runs, after any warning about the state folder. */
export function useControl<Result>(work: (control: Control) => Promise<Result>): Promise<Result> {
  return withControl(findStateFolder(), async (control) => {
    for (const problem of await control('listProblems', {}))
      console.error(`Warning: ${visibleText(problem)}`);
    return work((name, input) => withProgress(labels[name] ?? 'Working', control(name, input)));
  });
}
