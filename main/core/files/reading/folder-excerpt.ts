import path from 'node:path';
import { counted } from '../../../contract/wording.ts';
import { describeSkipped } from '../search/explain-empty.ts';
import { findFiles } from '../search/find-files.ts';
import type { SearchArea } from '../search/search-area.ts';
import { heading, linesThatFit, type Excerpt } from './excerpt.ts';

const maxFiles = 100_000;
/** A larger tree shows its deeper folders as counts, unless `max_bytes` asks for more. */
const usualTreeBytes = 12_000;

/** One line for each folder, with its files. Folders that are too deep to fit are only counted. */
export async function readFolderExcerpt(
  name: string,
  area: SearchArea,
  maxBytes = usualTreeBytes,
): Promise<Excerpt> {
  const { hits, isTruncated, skipped } = await findFiles(area, maxFiles);
  const byFolder = Map.groupBy(
    hits.map(({ file }) => file),
    (file) => file.slice(0, file.lastIndexOf('/') + 1),
  );
  const prefix = name === '.' ? '' : `${name}/`;
  const notes = [
    ...skipped,
    hits.length > 0 || !area.includeIgnored ? describeSkipped(area) : undefined,
  ].filter(Boolean);
  const top = heading(
    prefix || './',
    `${isTruncated ? 'over ' : ''}${counted(hits.length, 'file')}`,
  );
  const bottom = notes
    .map((note) => `[${note?.replace(', or set include_ignored', '')}]\n`)
    .join('');

  function linesAt(maxDepth: number): string[] {
    const outer = (folder: string): string =>
      folder
        .split(/(?<=\/)/)
        .slice(0, maxDepth + 1)
        .join('');
    return Array.from(
      Map.groupBy(byFolder, ([folder]) => outer(folder)),
      ([folder, inner]) => {
        const files = inner.flatMap(([, each]) => each);
        const label = quoted(prefix + folder || './');
        const isCounted = folder.split('/').length - 1 > maxDepth;
        return isCounted
          ? `${label} (${counted(files.length, 'file')})`
          : `${label}: ${files.map((file) => quoted(path.posix.basename(file))).join(' ')}`;
      },
    ).toSorted();
  }
  function render(room: number): string {
    const left = room - Buffer.byteLength(top + bottom) - 100;
    const fits = (lines: string[]): boolean => linesThatFit(lines, left).length === lines.length;
    let lines = linesAt(Infinity);
    if (fits(lines)) return top + lines.map((line) => `${line}\n`).join('') + bottom;
    lines = linesAt(0);
    for (let depth = 1, deeper; fits((deeper = linesAt(depth))); depth += 1) lines = deeper;
    const words = linesThatFit(lines.join('\n').split(' '), left).join(' ');
    return `${top}${words}\n[That is not all. Read a folder, or a glob, for more.]\n${bottom}`;
  }
  const whole = render(maxBytes);
  const size = Buffer.byteLength(whole);
  return { size, render: (room) => (size <= room ? whole : render(room)) };
}

function quoted(name: string): string {
  return /[\s"]/.test(name) ? JSON.stringify(name) : name;
}
