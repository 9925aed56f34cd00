import type { HeldFiles } from '../../core/exec/held/held-files.ts';
import type { RowData, Step, StepContext } from '../../core/files/batches/batch.ts';
import { undoStep } from '../../core/history/undo-step.ts';
import type { Timeline } from '../../core/timeline/timeline.ts';
import {
  copyFile,
  deletePath,
  makeFolder,
  moveFile,
  replaceText,
  writeFile,
} from './change-steps.ts';
import {
  assertContains,
  assertEqual,
  assertExists,
  countLines,
  hashFile,
  readText,
} from './read-steps.ts';
import { search, type SearchRoots } from './search-steps.ts';
import { changedPaths, type StepSource } from './step-schema.ts';

type PathStep = Extract<StepSource, { path: string }>;

export function stepId(source: StepSource, index: number): string {
  return source.id ?? `s${index + 1}`;
}

/** Turns the steps that a client sent into ones that the batch runner can run. */
export function planSteps(
  sources: StepSource[],
  { timeline, heldFiles }: { timeline: Timeline; heldFiles: HeldFiles },
  searchRoots: SearchRoots,
): Step[] {
  return sources.map((source, index): Step => {
    const id = stepId(source, index);
    if (source.op === 'undo')
      return undoStep(timeline, id, {
        ref: source.ref,
        scope: 'entry',
        wasInForce: (...args) => heldFiles.wasInForce(...args),
      });
    const operation = source.op;
    if (!('path' in source)) {
      return {
        id,
        operation,
        isChanging: false,
        claims: searchRoots.roots,
        run: (context) => search(source, context, searchRoots),
      };
    }
    const { path } = source;
    const second = 'to' in source ? source.to : 'other' in source && source.other;
    return {
      id,
      operation,
      path,
      isChanging: changedPaths(source) !== undefined,
      claims: second ? [path, second] : [path],
      run: async (context) => ({ rows: [await runPathStep(source, context)] }),
    };
  });
}

function runPathStep(step: PathStep, context: StepContext): Promise<RowData> | RowData {
  switch (step.op) {
    case 'read_text':
      return readText(step, context);
    case 'count_lines':
      return countLines(step, context);
    case 'sha256':
      return hashFile(step.path, context);
    case 'exists':
      return assertExists(step, context);
    case 'assert_contains':
      return assertContains(step, context);
    case 'assert_equal':
      return assertEqual(step, context);
    case 'mkdir':
      return makeFolder(step, context);
    case 'write_text':
      return writeFile(step, context);
    case 'replace_text':
      return replaceText(step, context);
    case 'copy':
      return copyFile(step, context);
    case 'move':
      return moveFile(step, context);
    case 'delete':
      return deletePath(step, context);
  }
}
