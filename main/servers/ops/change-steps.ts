import { absent, maxChangeBytes, maxCopyBytes } from '../../core/disk/entry.ts';
import type { RowData, StepContext } from '../../core/files/batches/batch.ts';
import { notFound } from '../../core/files/batches/draft.ts';
import { assertHash, replaceInFile, writeText } from '../../core/files/batches/edit-file.ts';
import { assertSizeWithin, Failure } from '../../platform/errors.ts';
import type { StepOf } from './step-schema.ts';

export async function makeFolder(step: StepOf<'mkdir'>, { draft }: StepContext): Promise<RowData> {
  const filePath = draft.guard.resolve(step.path);
  await draft.makeFolder(filePath);
  return { path: draft.guard.display(filePath) };
}

export async function writeFile(
  step: StepOf<'write_text'>,
  context: StepContext,
): Promise<RowData> {
  const { draft } = context;
  const filePath = draft.guard.resolve(step.path);
  await checkHash(filePath, step.expected_sha256, context);
  return {
    path: draft.guard.display(filePath),
    ...(await writeText(draft, filePath, step.content, step.encoding)),
  };
}

export async function replaceText(
  step: StepOf<'replace_text'>,
  context: StepContext,
): Promise<RowData> {
  const { draft } = context;
  const { pattern, replacement, expected_sha256: expected } = step;
  const filePath = draft.guard.resolve(step.path);
  if (expected !== undefined) await checkHash(filePath, expected, context);
  const count = step.replace_all ? 'all' : (step.count ?? 1);
  const edit = { pattern, replacement, count, wholeWord: step.whole_word } as const;
  return {
    path: draft.guard.display(filePath),
    ...(await replaceInFile(draft, filePath, edit, step.encoding)),
  };
}

export async function copyFile(step: StepOf<'copy'>, context: StepContext): Promise<RowData> {
  const { draft } = context;
  const { from, to, row } = resolveTransfer(step, context);
  const { bytes, sha256, mode } = await draft.fileToRead(from);
  assertSizeWithin(maxCopyBytes, draft.copiedBytes + bytes.length, 'What this batch copies');
  await checkHash(to, step.expected_sha256, context);
  // As with `cp`: a file that is overwritten keeps its mode, and a new one gets the source's.
  const replaced = await draft.entry(to);
  const permissions = replaced.kind === 'file' ? replaced : { mode: mode && mode & 0o777 };
  await draft.put(to, { ...permissions, kind: 'file', bytes, sha256, size: bytes.length });
  draft.copiedBytes += bytes.length;
  return { ...row, sha256, bytes: bytes.length };
}

export async function moveFile(step: StepOf<'move'>, context: StepContext): Promise<RowData> {
  const { draft } = context;
  const { from, to, row } = resolveTransfer(step, context);
  const file = await draft.fileToChange(from);
  assertSizeWithin(maxChangeBytes, file.bytes.length, row.path);
  await checkHash(to, step.expected_sha256, context);
  await draft.put(to, file);
  await draft.put(from, absent);
  return row;
}

export async function deletePath(step: StepOf<'delete'>, context: StepContext): Promise<RowData> {
  const { draft } = context;
  const filePath = draft.guard.resolve(step.path);
  const path = draft.guard.display(filePath);
  const entry = await draft.entryToChange(filePath);
  if (entry.kind === 'absent') throw notFound(draft.guard, filePath);
  if (entry.kind === 'file') await checkHash(filePath, step.expected_sha256, context);
  else if (filePath === draft.guard.root)
    throw new Failure('invalid_path', 'The root cannot be deleted.');
  else if (draft.list(filePath).length > 0)
    throw new Failure('not_empty', `${path} is not empty. Delete its files first.`);
  await draft.put(filePath, absent);
  return { path };
}

function resolveTransfer(
  step: StepOf<'copy' | 'move'>,
  { draft }: StepContext,
): { from: string; to: string; row: { path: string; value: string } } {
  const { guard } = draft;
  const [from, to] = [guard.resolve(step.path), guard.resolve(step.to)];
  const row = { path: guard.display(from), value: guard.display(to) };
  if (from === to) throw new Failure('invalid_arguments', `path and to are both ${row.path}.`);
  if (draft.kindOf(to) === 'folder') {
    throw new Failure('not_a_file', `${row.value} is a folder. Give the new file's whole path.`);
  }
  return { from, to, row };
}

async function checkHash(
  filePath: string,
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
  assertHash(draft.guard.display(filePath), await draft.entryToChange(filePath), expected);
}
