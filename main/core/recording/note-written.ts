import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isInside } from '../../platform/paths.ts';
import { absent, maxChangeBytes, modeOf, type DiskEntry } from '../disk/entry.ts';
import { unsaved } from '../disk/read-entry.ts';
import { stampOf } from '../disk/stamp.ts';
import { statOf } from '../disk/stat.ts';
import type { Database } from '../store/database.ts';
import type { Recorder } from './recorder.ts';
import { Snapshot } from './snapshot.ts';

const changesPerTurn = 1000;

/**
 * Puts what Deckhand itself has written into the snapshots, so that it is not taken for an outside
 * change. It works whether or not the root is being recorded at the moment. With `isUnsure`, the
 * next pass compares them all the same.
 */
export async function noteWritten(
  { database, recorder }: { database: Database; recorder: Recorder },
  written: { path: string; version: DiskEntry }[],
  isUnsure = false,
): Promise<void> {
  const parentsFirst = written.toSorted((left, right) => (left.path < right.path ? -1 : 1));
  for (const snapshot of Snapshot.all(database)) {
    const tree = recorder.find(snapshot.root)?.recording.tree;
    const covered = new Map<string, boolean>();

    function note({ path: filePath, version }: (typeof written)[number]): void {
      const folder = path.dirname(filePath);
      if (!covered.has(folder)) covered.set(folder, snapshot.covers(folder));
      const stats =
        version.kind === 'absent' || !covered.get(folder) ? undefined : statOf(filePath);
      // A repository gets a new live copy at the next pass.
      if (!stats || version.kind === 'repository')
        return snapshot.put({ path: filePath, stamp: 0, inode: 0, version: absent });

      const actual = { mode: stats.mode & 0o7777, uid: stats.uid, gid: stats.gid };
      let stored: DiskEntry =
        version.kind === 'file' || version.kind === 'folder' ? { ...version, ...actual } : version;
      if (version.kind === 'file' && version.size > maxChangeBytes)
        stored = unsaved(stats, 'it is over 16 MiB');
      // A folder with a mode of its own is being restored, and stays as covered as it was.
      if (stored.kind === 'folder' && modeOf(version) === undefined && !tree?.wouldCover(filePath))
        stored = { ...stored, isExcluded: true };
      const isAsWritten = !isUnsure && version.kind === 'file' && stats.size === version.size;
      snapshot.put({
        path: filePath,
        stamp: isAsWritten ? stampOf(stats) : 0,
        inode: stats.ino,
        version: stored,
      });
    }

    const inside = parentsFirst.filter(
      (each) => each.path !== snapshot.root && isInside(snapshot.root, each.path),
    );
    for (let start = 0; start < inside.length; start += changesPerTurn) {
      if (start > 0) await nextTurn();
      database.transactionWithoutSync(() =>
        inside.slice(start, start + changesPerTurn).forEach(note),
      );
    }
  }
}
