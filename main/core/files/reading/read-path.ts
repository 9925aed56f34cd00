import path from 'node:path';
import { assertSizeWithin, isMissing, toFailure } from '../../../platform/errors.ts';
import { mebibyte } from '../../../platform/units.ts';
import { sha256Of } from '../../disk/digest.ts';
import { statOf } from '../../disk/stat.ts';
import { notFound, type Draft, type OpenFile } from '../batches/draft.ts';
import { explainEmptySearch } from '../search/explain-empty.ts';
import { findFiles } from '../search/find-files.ts';
import { areaOf, type SearchServices } from '../search/search-area.ts';
import {
  fixedExcerpt,
  heading,
  splitRange,
  wholeFile,
  type Excerpt,
  type Range,
} from './excerpt.ts';
import { readFolderExcerpt } from './folder-excerpt.ts';
import { imageExcerpt, maxImageBytes } from './image-excerpt.ts';
import { notebookText } from './notebook-text.ts';
import { pdfExcerpt } from './pdf-excerpt.ts';
import { excerptOfText, readTextExcerpt, type ReadOptions } from './text-excerpt.ts';

const maxGlobFiles = 500;
const maxDocumentBytes = 100 * mebibyte;
/** Parsing it holds the host. */
const maxNotebookBytes = 32 * mebibyte;

export interface PathContext extends ReadOptions {
  draft: Draft;
  services: SearchServices;
  /** Set if the call asked for a size. */
  treeBytes: number | undefined;
}

export interface Reading {
  name: string;
  /** Throws the cause if the path cannot be read. */
  read(): Promise<Excerpt>;
}

/** What one argument of `read_files` names: a file with its range, a folder, or a glob's files. */
export async function readingsOf(given: string, context: PathContext): Promise<Reading[]> {
  const { draft, services } = context;
  const { guard } = draft;
  const ofFile = (name: string, range: Range): Reading => ({
    name,
    read: () => readFileOrFolder(name, range, context),
  });
  // A name may have a colon or a bracket in it.
  const isNamed = (name: string): boolean => draft.kindOf(guard.resolve(name)) !== 'absent';
  const split = splitRange(given);
  const { name, range } =
    split.name !== given && isNamed(given) ? { name: given, range: wholeFile } : split;
  if (!/[*?[{]/.test(name) || isNamed(name)) return [ofFile(name, range)];

  const area = areaOf({ glob: name }, context, services);
  const { hits, isTruncated } = await findFiles(area, maxGlobFiles);
  const remark =
    hits.length === 0
      ? (explainEmptySearch(area) ?? 'no file matches')
      : isTruncated && `only the first ${maxGlobFiles} matches`;
  return [
    ...(remark ? [{ name, read: async () => fixedExcerpt(heading(name, remark)) }] : []),
    ...hits.map(({ file }) => ofFile(guard.display(path.join(area.roots[0] ?? '', file)), range)),
  ];
}

async function readFileOrFolder(
  given: string,
  range: Range,
  context: PathContext,
): Promise<Excerpt> {
  const { draft, services, treeBytes } = context;
  let file: OpenFile;
  try {
    file = draft.open(given);
  } catch (error) {
    const filePath = draft.guard.resolve(given);
    if (isMissing(error)) throw notFound(draft.guard, filePath);
    if (draft.kindOf(filePath) !== 'folder') throw toFailure(error, given);
    return readFolderExcerpt(
      draft.guard.display(filePath),
      areaOf({ path: filePath }, context, services),
      treeBytes,
    );
  }
  const extension = path.extname(file.filePath).toLowerCase();
  if (/^\.(png|jpe?g|gif|webp)$/.test(extension))
    return imageExcerpt(file.path, await load(file, maxImageBytes, draft));
  if (extension === '.pdf')
    return pdfExcerpt(file.path, await load(file, maxDocumentBytes, draft), range, context);
  if (extension === '.ipynb')
    return excerptOfText(
      file.path,
      notebookText(new TextDecoder().decode(await load(file, maxNotebookBytes, draft))),
      range,
    );
  const excerpt = await readTextExcerpt(file, range, context);
  const { sha256 } = excerpt;
  // It counts as read only once some of it is shown.
  const render = (room: number): string => {
    if (sha256) draft.seen.noteRead(file.filePath, sha256);
    return excerpt.render(room);
  };
  return { size: excerpt.size, render };
}

async function load(
  { filePath, chunks }: OpenFile,
  maxBytes: number,
  draft: Draft,
): Promise<Buffer> {
  assertSizeWithin(maxBytes, statOf(filePath)?.size ?? 0, 'The file');
  const bytes = Buffer.concat(await Array.fromAsync(chunks));
  draft.seen.noteRead(filePath, await sha256Of(bytes));
  return bytes;
}
