import path from 'node:path';
import { TimeSlice } from '../../../platform/async.ts';
import { isInside } from '../../../platform/paths.ts';
import { statOf } from '../../disk/stat.ts';
import type { Hit } from './first-hits.ts';
import { readLines } from './read-lines.ts';
import type { SearchArea } from './search-area.ts';
import { changedMeanwhile } from './walk-area.ts';

/** File times come from a coarser clock than `Date.now`. */
const clockSlackMs = 50;
const clippedEnds = /^[…\uFFFD]{1,2}|[…\uFFFD]{1,2}$/g;

type AnyHit = Hit & { text?: string };

/**
 * Ripgrep opens files by path, so swapping a folder for a symlink mid-search can lead it out of the
 * root. Hits under a folder that changed meanwhile are therefore verified with `openNoFollow`.
 */
export async function confirmHits<Item extends AnyHit>(
  area: SearchArea,
  found: { hits: Item[]; skipped: string[] },
  startedAt: number,
): Promise<{ hits: Item[]; skipped: string[] }> {
  const { roots, draft } = area;
  const changedSince = changedSinceTest([draft.guard.root, ...roots], startedAt - clockSlackMs);
  const byFile = Map.groupBy(found.hits, (hit) => path.join(roots[hit.rootIndex] ?? '', hit.file));
  const unconfirmedHits = new Set<Item>();
  const timeSlice = new TimeSlice();
  for (const [filePath, hits] of byFile) {
    if (changedSince(path.dirname(filePath)) && !(await areHitsInFile(filePath, hits, area)))
      for (const hit of hits) unconfirmedHits.add(hit);
    await timeSlice.yieldIfDue();
  }
  if (unconfirmedHits.size === 0) return found;
  return {
    hits: found.hits.filter((hit) => !unconfirmedHits.has(hit)),
    skipped: [changedMeanwhile, ...found.skipped],
  };
}

/** Whether a name was added, removed or replaced in a folder, or in one above it. */
function changedSinceTest(roots: string[], since: number): (folder: string) => boolean {
  const known = new Map<string, boolean>();
  return function changedSince(folder): boolean {
    const parent = path.dirname(folder);
    if (parent === folder || !roots.some((root) => isInside(root, folder))) return false;
    let answer = known.get(folder);
    if (answer === undefined) {
      answer = changedSince(parent) || (statOf(folder)?.ctimeMs ?? Infinity) >= since;
      known.set(folder, answer);
    }
    return answer;
  };
}

async function areHitsInFile(filePath: string, hits: AnyHit[], area: SearchArea): Promise<boolean> {
  const unconfirmed = new Set(hits.filter((hit) => hit.text !== undefined));
  try {
    const chunks = area.draft.chunks(filePath);
    if (unconfirmed.size === 0) return true;
    const wanted = Map.groupBy(unconfirmed, (hit) => hit.line);
    await readLines(chunks, wanted, area.signal, (ofLine, text) => {
      for (const hit of ofLine)
        if (text.includes(hit.text?.replaceAll(clippedEnds, '') ?? '')) unconfirmed.delete(hit);
    });
  } catch {
    area.signal.throwIfAborted();
    return false;
  }
  return unconfirmed.size === 0;
}
