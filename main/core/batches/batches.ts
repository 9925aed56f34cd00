import type { Gate } from '../access/gate.ts';
import type { Changes } from '../changes.ts';
import { AgeClock } from '../clock.ts';
import type { FindHolders } from '../files/retry-busy.ts';
import type { Database } from '../store/database.ts';
import type { PreferenceStore } from '../store/preferences.ts';
import { hourMs } from '../units.ts';
import type { Batch, Step } from './batch.ts';
import { BatchRunner } from './batch-runner.ts';
import { BatchStore, type StoredBatch } from './batch-store.ts';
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
  /** The batch, if its results are within the gate's present reach. One still running has no id. */
  find(ref: string, gate: Pick<Gate, 'meets'>): Promise<StoredBatch | Batch>;
  close(): Promise<void>;
}

interface BatchesParts {
  stateFolder: string;
  database: Database;
  preferences: PreferenceStore;
  changes: Changes;
  findHolders: FindHolders;
}

/** Wires the parts of a batch's life, and first takes back whatever a dead host left half done. */
export async function openBatches(parts: BatchesParts): Promise<Batches> {
  const { stateFolder, database, preferences, changes, findHolders } = parts;
  const clock = new AgeClock();
  const batches = new BatchStore(database, clock);
  const rows = new RowStore(database);
  const journal = new Journal(stateFolder, database, batches);
  const committer = new Committer({ batches, rows, journal, findHolders });
  await committer.recover(batches.unfinished());

  let sweeping = Promise.resolve();
  let nextSweep: NodeJS.Timeout | undefined;
  const sweepSoon = (): void => {
    nextSweep ??= setTimeout(() => {
      nextSweep = undefined;
      sweeping = sweeping
        .then(() => committer.recoverReturned())
        .then(() => expire({ clock, database, rows, journal, preferences }))
        .then(() => void changes.emit('history'))
        .catch((error: unknown) => console.error('Cannot clear old results:', error));
    }, sweepDelayMs).unref();
  };
  const hourly = setInterval(sweepSoon, hourMs).unref();
  changes.on('settings', sweepSoon);
  sweepSoon();

  const onStored = (): void => {
    sweepSoon();
    changes.emit('history');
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
    async find(ref, gate) {
      await writeBehind.flush();
      const batch = batches.byRef(ref) ?? runner.findRunning(ref);
      if (!batch || !gate.meets(batch.facts.demands)) throw unknownRef(ref);
      return batch;
    },
    async close() {
      await writeBehind.flush();
      changes.off('settings', sweepSoon);
      clearInterval(hourly);
      clearTimeout(nextSweep);
      await sweeping;
    },
  };
}
