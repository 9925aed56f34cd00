import path from 'node:path';
import { maxChangeBytes } from '../../core/disk/entry.ts';
import { statOf } from '../../core/disk/stat.ts';
import type { StepContext, StepResult } from '../../core/files/batches/batch.ts';
import { replaceInFile } from '../../core/files/batches/edit-file.ts';
import { explainEmptySearch } from '../../core/files/search/explain-empty.ts';
import { findFiles } from '../../core/files/search/find-files.ts';
import { areaOf, type SearchServices } from '../../core/files/search/search-area.ts';
import { RegexReplacer } from '../../core/text/regex-replacer.ts';
import type { Replacement } from '../../core/text/replace.ts';
import { scanText } from '../../core/text/scan-text.ts';
import { TimeSlice } from '../../platform/async.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import { checkHash } from './change-steps.ts';
import type { StepOf } from './step-schema.ts';

const maxFiles = 100_000;
const maxPathsShown = 10;

type ReplaceStep = StepOf<'replace_text'>;

export async function replaceText(
  step: ReplaceStep,
  context: StepContext,
  services: SearchServices,
): Promise<StepResult> {
  const { draft, signal } = context;
  const { pattern, replacement, whole_word: wholeWord, expected_sha256: expected } = step;
  using regex = step.regex ? new RegexReplacer(pattern, replacement, wholeWord, signal) : undefined;
  const count = step.replace_all ? 'all' : (step.count ?? 1);
  const edit = { pattern, replacement, count, wholeWord, regex } as const;
  if (step.glob !== undefined)
    return await replaceEverywhere(step, { ...edit, count: 'any' }, context, services);

  const filePath = draft.guard.resolve(step.path ?? '');
  if (expected !== undefined) await checkHash(filePath, expected, context);
  const written = await replaceInFile(draft, filePath, edit, step.encoding);
  return { rows: [{ path: draft.guard.display(filePath), ...written }] };
}

async function replaceEverywhere(
  step: ReplaceStep,
  edit: Replacement,
  context: StepContext,
  services: SearchServices,
): Promise<StepResult> {
  const { draft } = context;
  const { guard } = draft;
  const area = areaOf(step, context, services);
  // Ripgrep finds a literal far sooner than reading every file would.
  const line =
    edit.regex || step.encoding ? undefined : /[^\r\n\0]{1,200}/u.exec(edit.pattern)?.[0];
  const { hits, isTruncated, skipped } = await findFiles(area, maxFiles, line);
  if (isTruncated)
    throw new Failure('too_large', `The glob matches over ${maxFiles} files. Narrow it.`);

  const paths: string[] = [];
  let replacements = 0;
  const timeSlice = new TimeSlice();
  for (const { rootIndex, file } of hits) {
    const filePath = path.join(area.roots[rootIndex] ?? '', file);
    const name = guard.display(filePath);
    try {
      if (!(await mayMatch(filePath, edit, step.encoding, context))) continue;
      const made = (await replaceInFile(draft, filePath, edit, step.encoding)).replacements;
      if (made > 0) paths.push(name);
      replacements += made;
    } catch (error) {
      const { code, message } = toFailure(error, name);
      if (code !== 'protected')
        throw new Failure(code, message.includes(name) ? message : `${name}: ${message}`);
      skipped.push(message);
    }
    await timeSlice.yieldIfDue();
  }
  if (replacements === 0) {
    const note = explainEmptySearch(area, edit.regex ? undefined : edit.pattern);
    throw new Failure(
      'no_match',
      ['The text occurs 0 times in those files.', ...skipped, note ?? ''].join(' ').trim(),
    );
  }
  if (!step.replace_all && replacements !== (step.count ?? replacements))
    throw new Failure(
      'count_mismatch',
      `The text occurs ${replacements} times in those files, not ${step.count}.`,
    );
  return {
    rows: [{ files: paths.length, replacements, paths: paths.slice(0, maxPathsShown) }],
    skipped,
  };
}

/** Looks without taking the file into the draft, which could not hold them all. */
async function mayMatch(
  filePath: string,
  { pattern, regex }: Replacement,
  encoding: string | undefined,
  { draft, signal }: StepContext,
): Promise<boolean> {
  const isLarge = (statOf(filePath)?.size ?? 0) > maxChangeBytes;
  const test = async (text: string): Promise<boolean> =>
    regex ? regex.test(text, signal) : text.includes(pattern);
  let text = '';
  const { isBinary } = await scanText(draft.chunks(filePath), { encoding, signal }, (piece) => {
    text += isLarge ? '' : piece;
  });
  if (isBinary || isLarge) return !isBinary;
  return (await test(text)) || (text.includes('\r\n') && test(text.replaceAll('\r\n', '\n')));
}
