import { AgeClock } from '../../../platform/age-clock.ts';
import { hourMs } from '../../../platform/units.ts';
import type { HostEvents } from '../../access/events.ts';
import type { PathGuard } from '../../access/path-guard.ts';
import type { Database } from '../../store/database.ts';
import type { PreferenceStore } from '../../store/preferences.ts';
import { BatchRunner } from './batch-runner.ts';
import { BatchStore, type StoredBatch } from './batch-store.ts';
import type { Batch, Step } from './batch.ts';
import { Committer } from './committer.ts';
import { expire } from './expiry.ts';
import { Journal } from './journal.ts';
import { RowStore } from './row-store.ts';
import { undoStep, unknownRef } from './undo-step.ts';
import { WriteBehind } from './write-behind.ts';

const sweepDelayMs = 1000;

export interface Batches {
  runner: BatchRunner;
  rows: RowStore;
  store: BatchStore;
  journal: Journal;
  /** Resolves once every batch that has been answered is in the store. */
  flush(): Promise<void>;
  undoStep(id: string, ref: string): Step;
  /** Finds a batch whose results the guard may see. One that is still running has no id. */
  find(ref: string, guard: Pick<PathGuard, 'meets'>): Promise<StoredBatch | Batch>;
  close(): Promise<void>;
}

interface BatchesDependencies {
  stateFolder: string;
  database: Database;
  preferences: PreferenceStore;
  events: HostEvents;
}

/** Opens the batch services, after rolling back whatever a crashed host left half applied. */
export async function openBatches(deps: BatchesDependencies): Promise<Batches> {
  const { stateFolder, database, preferences, events } = deps;
  const clock = new AgeClock();
  const batches = new BatchStore(database, clock);
  const rows = new RowStore(database);
  const journal = new Journal(stateFolder, database, batches);
  const committer = new Committer({ batches, rows, journal });
  await committer.recover(batches.unfinished());

  let sweeping = Promise.resolve();
  let nextSweep: NodeJS.Timeout | undefined;
  const sweepSoon = (): void => {
    nextSweep ??= setTimeout(() => {
      nextSweep = undefined;
      sweeping = sweeping
        .then(() => committer.recoverAvailable())
        .then(() => expire({ clock, database, rows, journal, preferences }))
        .then(() => void events.emit('history'))
        .catch((error: unknown) => console.error('Cannot clear old results:', error));
    }, sweepDelayMs).unref();
  };
  const hourly = setInterval(sweepSoon, hourMs).unref();
  events.on('settings', sweepSoon);
  sweepSoon();

  const onStored = (): void => {
    sweepSoon();
    events.emit('history');
  };
  const writeBehind = new WriteBehind(database, batches, rows, onStored);
  const runner = new BatchRunner({
    batches,
    rows,
    committer,
    writeBehind,
    onCommitted: onStored,
  });
  return {
    runner,
    rows,
    store: batches,
    journal,
    flush: () => writeBehind.flush(),
    undoStep: (id, ref) => undoStep(id, ref, batches, journal),
    async find(ref, guard) {
      await writeBehind.flush();
      const batch = batches.byRef(ref) ?? runner.findRunning(ref);
      if (!batch || !guard.meets(batch.facts.demands)) throw unknownRef(ref);
      return batch;
    },
    async close() {
      await writeBehind.flush();
      events.off('settings', sweepSoon);
      clearInterval(hourly);
      clearTimeout(nextSweep);
      await sweeping;
    },
  };
}
