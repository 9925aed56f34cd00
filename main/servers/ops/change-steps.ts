import type { RowData, StepContext } from '../../core/batches/batch.ts';
import { Failure } from '../../core/failure.ts';
import { notFound } from '../../core/files/draft.ts';
import { expectHash, replaceInFile, writeText } from '../../core/files/edit-file.ts';
import { absent, maxChangeBytes, maxCopyBytes, refuseOver } from '../../core/files/entry.ts';
import type { StepOf } from './step-schema.ts';

export async function makeFolder(step: StepOf<'mkdir'>, { draft }: StepContext): Promise<RowData> {
  const place = draft.gate.resolve(step.path);
  await draft.makeFolder(place);
  return { path: draft.gate.show(place) };
}

export async function writeFile(
  step: StepOf<'write_text'>,
  context: StepContext,
): Promise<RowData> {
  const { draft } = context;
  const place = draft.gate.resolve(step.path);
  await checkHash(place, step.expected_sha256, context);
  return {
    path: draft.gate.show(place),
    ...(await writeText(draft, place, step.content, step.encoding)),
  };
}

export async function replaceText(
  step: StepOf<'replace_text'>,
  context: StepContext,
): Promise<RowData> {
  const { draft } = context;
  const { pattern, replacement, expected_sha256: expected } = step;
  const place = draft.gate.resolve(step.path);
  if (expected !== undefined) await checkHash(place, expected, context);
  const count = step.replace_all ? 'all' : (step.count ?? 1);
  const edit = { pattern, replacement, count, wholeWord: step.whole_word } as const;
  return {
    path: draft.gate.show(place),
    ...(await replaceInFile(draft, place, edit, step.encoding)),
  };
}

export async function copyFile(step: StepOf<'copy'>, context: StepContext): Promise<RowData> {
  const { draft } = context;
  const { from, to, row } = resolveTransfer(step, context);
  const { bytes, sha256, mode } = await draft.fileToRead(from);
  refuseOver(maxCopyBytes, draft.copiedBytes + bytes.length, 'What this batch copies');
  await checkHash(to, step.expected_sha256, context);
  // As with `cp`: a file that is overwritten keeps its mode, and a new one gets the source's.
  const replaced = await draft.entry(to);
  const permissions = replaced.kind === 'file' ? replaced : { mode: mode && mode & 0o777 };
  await draft.put(to, { ...permissions, kind: 'file', bytes, sha256 });
  draft.copiedBytes += bytes.length;
  return { ...row, sha256, bytes: bytes.length };
}

export async function moveFile(step: StepOf<'move'>, context: StepContext): Promise<RowData> {
  const { draft } = context;
  const { from, to, row } = resolveTransfer(step, context);
  const file = await draft.fileToChange(from);
  refuseOver(maxChangeBytes, file.bytes.length, row.path);
  await checkHash(to, step.expected_sha256, context);
  await draft.put(to, file);
  await draft.put(from, absent);
  return row;
}

export async function deletePath(step: StepOf<'delete'>, context: StepContext): Promise<RowData> {
  const { draft } = context;
  const place = draft.gate.resolve(step.path);
  const path = draft.gate.show(place);
  const entry = await draft.entryToChange(place);
  if (entry.kind === 'absent') throw notFound(draft.gate, place);
  if (entry.kind === 'file') await checkHash(place, step.expected_sha256, context);
  else if (place === draft.gate.root)
    throw new Failure('invalid_path', 'The root cannot be deleted.');
  else if (!draft.isEmpty(place))
    throw new Failure('not_empty', `${path} is not empty. Delete its files first.`);
  await draft.put(place, absent);
  return { path };
}

function resolveTransfer(
  step: StepOf<'copy' | 'move'>,
  { draft }: StepContext,
): { from: string; to: string; row: { path: string; value: string } } {
  const { gate } = draft;
  const [from, to] = [gate.resolve(step.path), gate.resolve(step.to)];
  const row = { path: gate.show(from), value: gate.show(to) };
  if (from === to) throw new Failure('invalid_arguments', `path and to are both ${row.path}.`);
  if (draft.kindOf(to) === 'folder') {
    throw new Failure('not_a_file', `${row.value} is a folder. Give the new file's whole path.`);
  }
  return { from, to, row };
}

async function checkHash(
  place: string,
  given: string | undefined,
  { draft, earlier }: StepContext,
): Promise<void> {
  const stepId = given?.startsWith('$') ? given.slice(1, -'.sha256'.length) : undefined;
  const expected = stepId === undefined ? given?.toLowerCase() : earlier.get(stepId)?.sha256;
  if (given !== undefined && expected === undefined) {
    throw new Failure(
      'invalid_arguments',
      `${given} is unknown: no earlier step "${stepId}" gave a sha256.`,
    );
  }
  expectHash(draft.gate.show(place), await draft.entryToChange(place), expected);
}
