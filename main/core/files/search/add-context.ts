import path from 'node:path';
import { clipAround } from '../../../platform/strings.ts';
import type { Hit } from './first-hits.ts';
import { maxShownChars, readLines } from './read-lines.ts';
import type { SearchArea } from './search-area.ts';

/** Gives each hit the lines before and after it. */
export async function addContext(
  { draft, roots, signal }: SearchArea,
  hits: Hit[],
  count: number,
): Promise<void> {
  for (const [filePath, ofFile] of Map.groupBy(hits, (hit) =>
    path.join(roots[hit.rootIndex] ?? '', hit.file),
  )) {
    const wanted = new Map<number, string[][]>();
    for (const hit of ofFile) {
      const { line, before, after } = Object.assign(hit, {
        before: [] as string[],
        after: [] as string[],
      });
      for (let distance = 1; distance <= count; distance += 1) {
        wanted.set(line - distance, [...(wanted.get(line - distance) ?? []), before]);
        wanted.set(line + distance, [...(wanted.get(line + distance) ?? []), after]);
      }
    }
    await readLines(draft.chunks(filePath), wanted, signal, (lists, text) => {
      for (const list of lists) list.push(clipAround(text, 0, maxShownChars));
    });
  }
}
