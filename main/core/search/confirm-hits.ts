import path from 'node:path';
import { isInside } from '../access/paths.ts';
import { statOf } from '../files/entry.ts';
import { Pacer } from '../pacer.ts';
import type { Hit } from './first-hits.ts';
import { readLines } from './read-lines.ts';
import type { SearchArea } from './search-area.ts';

/** File times come from a coarser clock than `Date.now`. */
const clockSlackMs = 50;
const clippedEnds = /^[…\uFFFD]{1,2}|[…\uFFFD]{1,2}$/g;

type AnyHit = Hit & { text?: string };

/**
 * Ripgrep opens by path what it has listed, so a folder that is swapped for a symlink in between
 * leads it out of the root. Hits under a folder that changed during the search are read again, the
 * safe way, and left out unless they are there.
 */
export async function confirmHits<Item extends AnyHit>(
  area: SearchArea,
  found: { hits: Item[]; skipped: string[] },
  startedAt: number,
): Promise<{ hits: Item[]; skipped: string[] }> {
  const { roots, draft } = area;
  const isStirred = stirTest([draft.gate.root, ...roots], startedAt - clockSlackMs);
  const byFile = Map.groupBy(found.hits, (hit) => path.join(roots[hit.rootIndex] ?? '', hit.file));
  const doubtful = new Set<Item>();
  const pacer = new Pacer();
  for (const [place, hits] of byFile) {
    if (isStirred(path.dirname(place)) && !(await areThere(place, hits, area)))
      for (const hit of hits) doubtful.add(hit);
    await pacer.breathe();
  }
  if (doubtful.size === 0) return found;
  return {
    hits: found.hits.filter((hit) => !doubtful.has(hit)),
    skipped: ['some files changed during the search; run it again', ...found.skipped],
  };
}

/** Whether a name was added, removed or replaced in a folder, or in one above it. */
function stirTest(roots: string[], since: number): (folder: string) => boolean {
  const known = new Map<string, boolean>();
  return function isStirred(folder): boolean {
    const parent = path.dirname(folder);
    if (parent === folder || !roots.some((root) => isInside(root, folder))) return false;
    let answer = known.get(folder);
    if (answer === undefined) {
      answer = isStirred(parent) || (statOf(folder)?.ctimeMs ?? Infinity) >= since;
      known.set(folder, answer);
    }
    return answer;
  };
}

async function areThere(place: string, hits: AnyHit[], area: SearchArea): Promise<boolean> {
  const unseen = new Set(hits.filter((hit) => hit.text !== undefined));
  try {
    const chunks = area.draft.chunks(place);
    if (unseen.size === 0) return true;
    const wanted = Map.groupBy(unseen, (hit) => hit.line);
    await readLines(chunks, wanted, area.signal, (ofLine, text) => {
      for (const hit of ofLine)
        if (text.includes(hit.text?.replaceAll(clippedEnds, '') ?? '')) unseen.delete(hit);
    });
  } catch {
    area.signal.throwIfAborted();
    return false;
  }
  return unseen.size === 0;
}
