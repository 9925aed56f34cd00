import { confirmHits } from './confirm-hits.ts';
import { FirstHits, type Hit } from './first-hits.ts';
import { runRipgrep } from './ripgrep.ts';
import { walkArea, type SearchArea } from './search-area.ts';

export interface Found<Item> {
  hits: Item[];
  isTruncated: boolean;
  /** What could not be searched, each with its cause. */
  skipped: string[];
}

export async function findFiles(area: SearchArea, limit: number): Promise<Found<Hit>> {
  const startedAt = Date.now();
  const first = new FirstHits<Hit>(limit);
  const skipped = await walkArea(area, ({ rootIndex, folder, args, accepts }) => {
    let rest = '';
    return runRipgrep(folder, ['--files', ...args], area.signal, (output) => {
      const names = (rest + output).split('\0');
      rest = names.pop() ?? '';
      for (const name of names) {
        const hit = { rootIndex, file: name.slice('./'.length), line: 0 };
        if (first.couldTake(hit) && accepts(hit.file)) first.add(hit);
      }
    });
  });
  const { hits, isTruncated } = first.finish();
  return { ...(await confirmHits(area, { hits, skipped }, startedAt)), isTruncated };
}
