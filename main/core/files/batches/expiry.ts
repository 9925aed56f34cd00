import type { AgeClock } from '../../../platform/age-clock.ts';
import { TimeSlice } from '../../../platform/async.ts';
import { dayMs, mebibyte } from '../../../platform/units.ts';
import type { Database } from '../../store/database.ts';
import type { PreferenceStore } from '../../store/preferences.ts';
import { keyLifeMs } from './batch-store.ts';
import type { Journal } from './journal.ts';
import type { RowStore } from './row-store.ts';

const historyDays = 90;
const groupSize = 100;

interface ExpiryDependencies {
  clock: AgeClock;
  database: Database;
  rows: RowStore;
  journal: Journal;
  preferences: PreferenceStore;
}

interface Kept {
  id: number;
  ref: string;
  bytes: number;
  created_at: number;
}

/** Clears rows, undo data and records that are too old or over budget, oldest first. */
export async function expire(deps: ExpiryDependencies): Promise<void> {
  const { clock, database, rows, journal, preferences } = deps;
  const { resultMegabytes, undoMegabytes, undoDays } = preferences.values;
  await evict(database, 'row_bytes', resultMegabytes, clock.cutoff(keyLifeMs), ({ id }) =>
    rows.release(id),
  );
  await evict(database, 'undo_bytes', undoMegabytes, clock.cutoff(undoDays * dayMs), ({ ref }) =>
    journal.dropUndoData(ref),
  );

  const remove = database.sql(
    `DELETE FROM batches WHERE id IN (SELECT id FROM batches
       WHERE is_changing = ? AND created_at < ? AND undo_bytes IS NULL LIMIT ${groupSize})`,
  );
  const timeSlice = new TimeSlice();
  for (const [isChanging, lifeMs] of [
    [0, keyLifeMs],
    [1, historyDays * dayMs],
  ] as const) {
    while (remove.run(isChanging, clock.cutoff(lifeMs)).changes > 0) await timeSlice.yieldIfDue();
  }
}

async function evict(
  database: Database,
  column: 'row_bytes' | 'undo_bytes',
  budgetMegabytes: number,
  cutoff: number,
  drop: (kept: Kept) => void,
): Promise<void> {
  const kept = `FROM batches WHERE ${column} IS NOT NULL`;
  const totals = database.sql<{ bytes: number; newest: number }>(
    `SELECT total(${column}) AS bytes, max(id) AS newest ${kept}`,
  );
  // The newest is never over budget, so that the last call can be paged and undone.
  const due = database.sql<Kept>(
    `SELECT id, ref, ${column} AS bytes, created_at ${kept}
       AND (created_at < @cutoff OR (@excess > 0 AND id != @newest))
       AND id NOT IN (SELECT id FROM batches WHERE status = 'applying') ORDER BY id LIMIT ${groupSize}`,
  );
  const { bytes = 0, newest } = totals.get() ?? {};
  const limits = {
    cutoff,
    excess: bytes - budgetMegabytes * mebibyte,
    newest,
  };
  const timeSlice = new TimeSlice();

  for (let group; (group = due.all(limits)).length > 0; await timeSlice.yieldIfDue()) {
    dropGroup(group);
  }

  function dropGroup(group: Kept[]): void {
    database.transaction(() => {
      for (const each of group) {
        if (limits.excess <= 0 && each.created_at >= limits.cutoff) continue;
        drop(each);
        limits.excess -= each.bytes;
        // Removing one large undo file takes milliseconds.
        if (timeSlice.isDue) return;
      }
    });
  }
}
