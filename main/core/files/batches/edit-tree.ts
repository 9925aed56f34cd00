import path from 'node:path';
import { TimeSlice } from '../../../platform/async.ts';
import { Failure } from '../../../platform/errors.ts';
import type { Intent } from '../../access/path-guard.ts';
import { absent, type DiskEntry } from '../../disk/entry.ts';
import type { Draft } from './draft.ts';

const maxEntries = 100_000;

// Each of these takes a folder with all that is in it, or a symlink, and returns how many files that is.

export async function deleteTree(draft: Draft, top: string): Promise<number> {
  const entries = await listTree(draft, top, 'change');
  for (const filePath of entries.keys()) draft.set(filePath, absent);
  return countFiles(entries);
}

export async function transferTree(
  draft: Draft,
  from: string,
  to: string,
  operation: 'copy' | 'move',
): Promise<number> {
  const entries = await listTree(draft, from, operation === 'move' ? 'change' : 'read');
  await draft.makeFolder(path.dirname(to));
  const timeSlice = new TimeSlice();
  for (const [source, entry] of entries) {
    const target = to + source.slice(from.length);
    draft.guard.check(target, 'create');
    await draft.lightEntry(target);
    draft.set(target, operation === 'move' ? moved(draft, source, target, entry) : copied(entry));
    if (operation === 'move') draft.set(source, absent);
    if (timeSlice.isDue) await timeSlice.yieldIfDue();
  }
  return countFiles(entries);
}

export function moved(draft: Draft, source: string, target: string, entry: DiskEntry): DiskEntry {
  if (entry.kind !== 'file') return entry;
  draft.seen.noteWritten(target, draft.seen.hashOf(source));
  draft.seen.noteWritten(source, undefined);
  return {
    ...entry,
    stamp: undefined,
    movedFrom: draft.isChanged(source) ? entry.movedFrom : source,
  };
}

/** As with `cp`: it is the user's own, and has no set-id bits. An ACL goes along, or the mode would open it. */
export function copied(entry: DiskEntry): DiskEntry {
  if (entry.kind !== 'file' && entry.kind !== 'folder') return entry;
  const own = { uid: undefined, gid: undefined, mode: entry.mode && entry.mode & 0o777 };
  return entry.kind === 'file'
    ? { ...entry, ...own, stamp: undefined, movedFrom: undefined }
    : { ...entry, ...own };
}

/** Parents first. Throws unless every entry may be touched, and can be stored for an undo. */
async function listTree(
  draft: Draft,
  top: string,
  intent: Intent,
): Promise<Map<string, DiskEntry>> {
  const { guard } = draft;
  const entries = new Map<string, DiskEntry>();
  const timeSlice = new TimeSlice();
  const paths = [top];
  for (const filePath of paths) {
    const isFolder = draft.kindOf(filePath) === 'folder';
    guard.check(filePath, isFolder ? (intent === 'read' ? 'look' : 'create') : intent);
    const entry = await draft.lightEntry(filePath);
    if (entry.kind === 'unsaved' || entry.kind === 'repository') {
      const cause = entry.kind === 'unsaved' ? entry.reason : 'it is a repository';
      throw new Failure(
        'too_large',
        `${guard.display(filePath)} cannot be stored for an undo: ${cause}. Use a command.`,
      );
    }
    entries.set(filePath, entry);
    if (isFolder) for (const inner of draft.list(filePath)) paths.push(inner);
    if (paths.length > maxEntries)
      throw new Failure(
        'too_large',
        `${guard.display(top)} has over ${maxEntries} entries. Use a command.`,
      );
    if (timeSlice.isDue) await timeSlice.yieldIfDue();
  }
  return entries;
}

function countFiles(entries: Map<string, DiskEntry>): number {
  return entries.values().reduce((count, { kind }) => count + Number(kind !== 'folder'), 0);
}
