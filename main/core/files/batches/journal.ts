import { setImmediate as nextTurn } from 'node:timers/promises';
import { TimeSlice } from '../../../platform/async.ts';
import { Failure } from '../../../platform/errors.ts';
import type { Change } from '../../disk/entry.ts';
import { copyRepository } from '../../disk/repository.ts';
import type { Database } from '../../store/database.ts';
import type { ContentWriter } from '../../timeline/content-writer.ts';
import { newRef } from '../../timeline/entry.ts';
import type { Timeline } from '../../timeline/timeline.ts';
import type { Batch } from './batch.ts';

const changesPerTurn = 1000;

interface JournalDependencies {
  database: Database;
  timeline: Timeline;
}

/** Stores what a batch is about to change, with the old and new content. Returns the entry's id. */
export async function journal(
  { database, timeline }: JournalDependencies,
  batch: Batch,
  changes: Change[],
  writer: ContentWriter,
): Promise<number> {
  const timeSlice = new TimeSlice();
  for (const change of changes) {
    if (change.before.kind === 'repository' && !change.before.copy) {
      const copy = newRef();
      writer.pin(copy);
      await copyRepository(change.path, timeline.content.repositoryFolder(copy));
      change.before = { ...change.before, copy };
    }
    for (const version of [change.before, change.after]) {
      if (version.kind === 'repository' && version.copy) writer.pin(version.copy);
      if (version.kind !== 'file') continue;
      if (version.bytes) await writer.add(version.sha256, version.bytes);
      else if (!writer.has(version.sha256))
        throw new Failure('expired', `The old content of ${change.path} is no longer kept.`);
    }
    if (timeSlice.isDue) await timeSlice.yieldIfDue();
  }
  await writer.flush();

  let id = 0;
  for (let start = 0; ; start += changesPerTurn) {
    const store = (): void => {
      writer.commit();
      id ||= timeline.entries.insert({ ...batch, status: 'applying' });
      timeline.changes.append(id, changes.slice(start, start + changesPerTurn));
    };
    if (start + changesPerTurn >= changes.length) {
      database.transaction(store);
      return id;
    }
    database.transactionWithoutSync(store);
    await nextTurn();
  }
}
