import { TimeSlice } from '../../../platform/async.ts';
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

/** With `containing`, only the files that have this literal in them. */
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
    const skipped = await walkArea(
      area,
      containing ? [[containing]] : undefined,
      async ({ rootIndex, folder, args, names, accepts }) => {
        const take = (file: string): void => {
          const hit = { rootIndex, file, line: 0 };
          if (first.couldTake(hit) && accepts(file)) first.add(hit);
        };
        if (!names) return listWithRipgrep(folder, [...mode, ...args], area.signal, take);
        const timeSlice = new TimeSlice();
        for (let at = 0; at < names.length; at += 1) {
          take(names[at] ?? '');
          if (at % 256 === 0 && timeSlice.isDue) await timeSlice.yieldIfDue();
        }
        return [];
      },
    );
    const { hits, isTruncated } = first.finish();
    return { ...(await confirmHits(area, { hits, skipped }, startedAt)), isTruncated };
  });
}
