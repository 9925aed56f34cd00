import type { HeldFiles } from '../../core/exec/held/held-files.ts';
import type { RowData, Step, StepContext } from '../../core/files/batches/batch.ts';
import type { OtherRoots, SearchServices } from '../../core/files/search/search-area.ts';
import { undoStep } from '../../core/history/undo-step.ts';
import type { Timeline } from '../../core/timeline/timeline.ts';
import { deletePath, makeFolder, transfer, writeFile } from './change-steps.ts';
import {
  assertContains,
  assertEqual,
  assertExists,
  countLines,
  hashFile,
  readText,
} from './read-steps.ts';
import { replaceText } from './replace-step.ts';
import { search } from './search-steps.ts';
import { changedPaths, isSearch, type StepSource } from './step-schema.ts';

type PathStep = Extract<StepSource, { path: string }>;

export interface PlanServices extends SearchServices {
  timeline: Timeline;
  heldFiles: HeldFiles;
}

export function stepId(source: StepSource, index: number): string {
  return source.id ?? `s${index + 1}`;
}

/** Turns the steps that a client sent into ones that the batch runner can run. */
export function planSteps(
  sources: StepSource[],
  services: PlanServices,
  others: OtherRoots,
): Step[] {
  const { timeline, heldFiles } = services;
  return sources.map((source, index): Step => {
    const id = stepId(source, index);
    if (source.op === 'undo')
      return undoStep(timeline, id, {
        ref: source.ref,
        scope: 'entry',
        wasAccepted: (...args) => heldFiles.wasAccepted(...args),
      });
    const step = {
      id,
      operation: source.op,
      path: source.path,
      isChanging: changedPaths(source) !== undefined,
    };
    if (isSearch(source))
      return { ...step, claims: [], run: (context) => search(source, context, services, others) };
    if (source.op === 'replace_text')
      return {
        ...step,
        claims: [source.path ?? '.'],
        run: (context) => replaceText(source, context, services),
      };
    const second = 'to' in source ? source.to : 'other' in source && source.other;
    return {
      ...step,
      claims: second ? [source.path, second] : [source.path],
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
    case 'copy':
    case 'move':
      return transfer(step, context);
    case 'delete':
      return deletePath(step, context);
  }
}
