import path from 'node:path';
import type { RowData, StepContext, StepResult } from '../../core/files/batches/batch.ts';
import { explainEmptySearch } from '../../core/files/search/explain-empty.ts';
import { findFiles } from '../../core/files/search/find-files.ts';
import { findLines } from '../../core/files/search/find-lines.ts';
import type { Hit } from '../../core/files/search/first-hits.ts';
import {
  areaOf,
  type OtherRoots,
  type SearchServices,
} from '../../core/files/search/search-area.ts';
import type { StepOf } from './step-schema.ts';

export async function search(
  step: StepOf<'glob' | 'grep' | 'grep_many'>,
  context: StepContext,
  services: SearchServices,
  others: OtherRoots,
): Promise<StepResult> {
  const area = areaOf(
    step.op === 'glob' ? { ...step, glob: step.pattern } : step,
    context,
    services,
    others,
  );
  const locate = ({ rootIndex, file }: Hit): RowData => {
    const root = area.roots[rootIndex] ?? '';
    return rootIndex === 0
      ? { path: context.draft.guard.display(path.join(root, file)) }
      : { root, path: file };
  };

  if (step.op === 'glob') {
    const { hits, ...rest } = await findFiles(area, step.limit);
    return {
      rows: hits.map(locate),
      ...rest,
      note: hits.length === 0 ? explainEmptySearch(area) : undefined,
    };
  }
  const grep = step.op === 'grep' ? step : undefined;
  const { hits, ...rest } = await findLines(area, {
    patterns: step.op === 'grep' ? [step.pattern] : [...new Set(step.patterns)],
    isRegex: grep?.regex === true,
    isCaseSensitive: step.case_sensitive,
    limit: step.limit,
    contextLines: grep?.context_lines,
  });
  const rows = hits.map(({ before, after, ...hit }) => ({
    ...(!grep && { query: hit.pattern }),
    ...locate(hit),
    line: hit.line,
    value: hit.text,
    ...(before && { before, after }),
  }));
  const literal = grep?.regex ? undefined : grep?.pattern;
  return { rows, ...rest, note: hits.length === 0 ? explainEmptySearch(area, literal) : undefined };
}
