import path from 'node:path';
import { absent, maxCopyBytes, permissionsOf } from '../../core/disk/entry.ts';
import type { RowData, StepContext } from '../../core/files/batches/batch.ts';
import type { Draft } from '../../core/files/batches/draft.ts';
import { assertKnown, writeText } from '../../core/files/batches/edit-file.ts';
import { copied, deleteTree, moved, transferTree } from '../../core/files/batches/edit-tree.ts';
import { assertSizeWithin, Failure } from '../../platform/errors.ts';
import { isInside } from '../../platform/paths.ts';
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
    ...(await writeText(draft, filePath, step.content, step)),
  };
}

export async function transfer(
  step: StepOf<'copy' | 'move'>,
  context: StepContext,
): Promise<RowData> {
  const { draft } = context;
  const { guard } = draft;
  const from = step.op === 'move' ? guard.resolveEntry(step.path) : guard.resolve(step.path);
  const respelled = step.op === 'move' ? inOtherCase(from, step.to, draft) : undefined;
  if (draft.kindOf(from) === 'absent') throw draft.notFound(from);
  const to = respelled ?? destinationOf(from, step.to, draft);
  const row = { path: guard.display(from), value: guard.display(to) };
  if (isInside(from, to))
    throw new Failure(
      'invalid_arguments',
      from === to ? `path and to are both ${row.path}.` : `${row.value} is inside ${row.path}.`,
    );

  if (await isTree(draft, from, step.op === 'move' ? 'change' : 'read')) {
    if (step.op === 'move') assertNotRoot(draft, from);
    const kind = draft.kindOf(to);
    if (kind === 'file' || (kind === 'folder' && draft.list(to).length > 0))
      throw new Failure(
        'exists',
        `${row.value} exists. To put ${row.path} into a folder, end "to" with a slash.`,
      );
    return { ...row, files: await transferTree(draft, from, to, step.op) };
  }

  const file = await (step.op === 'move' ? draft.fileToChange(from) : draft.fileToRead(from));
  await checkHash(to, step.expected_sha256, context);
  const replaced = await draft.entry(to);
  if (replaced.kind === 'folder') throw new Failure('not_a_file', `${row.value} is a folder.`);
  if (step.op === 'move') {
    await draft.put(to, moved(draft, from, to, file));
    await draft.put(from, absent);
    return row;
  }
  assertSizeWithin(maxCopyBytes, draft.copiedBytes + file.size, 'What this batch copies');
  // As with `cp`, a file that is overwritten keeps its mode.
  await draft.put(to, {
    ...copied(file),
    ...(replaced.kind === 'file' && permissionsOf(replaced)),
  });
  draft.seen.noteWritten(to, file.sha256);
  draft.copiedBytes += file.size;
  return { ...row, sha256: file.sha256, bytes: file.size };
}

export async function deletePath(step: StepOf<'delete'>, context: StepContext): Promise<RowData> {
  const { draft } = context;
  const filePath = draft.guard.resolveEntry(step.path);
  const row = { path: draft.guard.display(filePath) };
  const kind = draft.kindOf(filePath);
  if (kind === 'absent') throw draft.notFound(filePath);
  assertNotRoot(draft, filePath);
  if (kind === 'folder' && !step.recursive && draft.list(filePath).length > 0)
    throw new Failure(
      'not_empty',
      `${row.path} is not empty. Set recursive: true to delete all in it.`,
    );
  const needsHash = !step.recursive || step.expected_sha256 !== undefined;
  if (needsHash && !(await isTree(draft, filePath, 'change')))
    await checkHash(filePath, step.expected_sha256, context);
  const files = await deleteTree(draft, filePath);
  draft.seen.noteWritten(filePath, undefined);
  return step.recursive ? { ...row, files } : row;
}

export async function checkHash(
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
  await assertKnown(draft, filePath, expected);
}

/** A file goes into a folder that `to` names. A folder does only if `to` also ends in a slash. */
function destinationOf(from: string, given: string, draft: Draft): string {
  const to = draft.guard.resolve(given);
  const [hasSlash, exists] = [/[\\/]$/.test(given), draft.kindOf(to) === 'folder'];
  const goesInside = draft.kindOf(from) === 'folder' ? hasSlash && exists : hasSlash || exists;
  return goesInside ? path.join(to, path.basename(from)) : to;
}

/** The new path of a rename that changes only letter case. Resolving it could give the old one. */
function inOtherCase(from: string, given: string, draft: Draft): string | undefined {
  const [name, newName] = [path.basename(from), path.basename(given)];
  const isVariant = name !== newName && name.toLowerCase() === newName.toLowerCase();
  if (!isVariant || !given.endsWith(newName)) return undefined;
  const to = path.join(draft.guard.resolve(path.dirname(given)), newName);
  draft.distinguishCase([from, to]);
  return draft.kindOf(to) === 'absent' ? to : undefined;
}

async function isTree(draft: Draft, filePath: string, intent: 'read' | 'change'): Promise<boolean> {
  if (draft.kindOf(filePath) === 'folder') return true;
  draft.guard.check(filePath, intent);
  return (await draft.entry(filePath)).kind === 'symlink';
}

function assertNotRoot({ guard }: Draft, filePath: string): void {
  if (isInside(filePath, guard.root) || !guard.allows(path.dirname(filePath), 'look'))
    throw new Failure('invalid_path', 'A root cannot be moved or deleted.');
}
