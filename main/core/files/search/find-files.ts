import { confirmHits } from './confirm-hits.ts';
import { FirstHits, type Hit } from './first-hits.ts';
import { listWithRipgrep } from './ripgrep.ts';
import type { SearchArea } from './search-area.ts';
import { walkArea, withoutHalfBatches } from './walk-area.ts';

export interface Found<Item> {
  hits: Item[];
  isTruncated: boolean;
  /** What could not be searched, each with its cause. */
  skipped: string[];
}

/** With `containing`, only the text files that have this literal in them. */
export function findFiles(
  area: SearchArea,
  limit: number,
  containing?: string,
): Promise<Found<Hit>> {
  const mode = containing
    ? ['--files-with-matches', '--fixed-strings', '--regexp', containing]
    : ['--files'];
  return withoutHalfBatches(area, async () => {
    const startedAt = Date.now();
    const first = new FirstHits<Hit>(limit);
    const skipped = await walkArea(area, async ({ rootIndex, folder, args, files, accepts }) => {
      const take = (file: string): void => {
        const hit = { rootIndex, file, line: 0 };
        if (first.couldTake(hit) && accepts(file)) first.add(hit);
      };
      if (!files || containing)
        return listWithRipgrep(folder, [...mode, ...args], area.signal, take);
      for (const file of files) take(file);
      return [];
    });
    const { hits, isTruncated } = first.finish();
    return { ...(await confirmHits(area, { hits, skipped }, startedAt)), isTruncated };
  });
}
