import type { RowData, StepContext, StepResult } from '../../core/files/batches/batch.ts';
import { findFiles } from '../../core/files/search/find-files.ts';
import { findLines } from '../../core/files/search/find-lines.ts';
import type { Hit } from '../../core/files/search/first-hits.ts';
import type { SearchArea } from '../../core/files/search/search-area.ts';
import type { StepOf } from './step-schema.ts';

export type SearchRoots = Pick<SearchArea, 'roots' | 'scratchFolder' | 'skipped'>;

export async function search(
  step: StepOf<'glob' | 'grep' | 'grep_many'>,
  { draft, signal }: StepContext,
  searchRoots: SearchRoots,
): Promise<StepResult> {
  const glob = step.op === 'glob' ? step.pattern : step.glob;
  const area = { ...searchRoots, draft, signal, glob, includeIgnored: step.include_ignored };
  const locate = ({ rootIndex, file }: Hit): RowData =>
    rootIndex === 0 ? { path: file } : { root: searchRoots.roots[rootIndex], path: file };

  if (step.op === 'glob') {
    const { hits, ...rest } = await findFiles(area, step.limit);
    return { rows: hits.map(locate), ...rest };
  }
  const { hits, ...rest } = await findLines(area, {
    patterns: step.op === 'grep' ? [step.pattern] : [...new Set(step.patterns)],
    isRegex: step.op === 'grep' && step.regex,
    isCaseSensitive: step.case_sensitive,
    limit: step.limit,
  });
  const rows = hits.map((hit) => ({
    ...(step.op === 'grep_many' && { query: hit.pattern }),
    ...locate(hit),
    line: hit.line,
    value: hit.text,
  }));
  return { rows, ...rest };
}
