import { setImmediate as nextTurn } from 'node:timers/promises';
import { Mutex, TimeSlice } from '../../platform/async.ts';
import { dayMs, hourMs, mebibyte } from '../../platform/units.ts';
import type { HostEvents } from '../access/events.ts';
import type { BatchRunner } from '../files/batches/batch-runner.ts';
import { keyLifeMs } from '../files/batches/batch.ts';
import type { RowStore } from '../files/batches/row-store.ts';
import type { Recorder } from '../recording/recorder.ts';
import { Snapshot } from '../recording/snapshot.ts';
import type { Database } from '../store/database.ts';
import type { PreferenceStore } from '../store/preferences.ts';
import { collectGarbage } from '../timeline/collect-garbage.ts';
import type { Timeline } from '../timeline/timeline.ts';

const historyDays = 90;
const commandDays = 7;
const groupSize = 100;
const sweepDelayMs = 1000;

/** Going a little under the budget makes room for more than the next entry. */
const refillShare = 0.9;

/** A large deletion is what most needs undoing, so for a day it may take a project over its share. */
const deletionGraceBytes = 4 * 1024 * mebibyte;

interface ExpiryDependencies {
  database: Database;
  timeline: Timeline;
  rows: RowStore;
  recorder: Recorder;
  batches: BatchRunner;
  preferences: PreferenceStore;
  events: HostEvents;
}

interface Kept {
  id: number;
  bytes: number;
  created_at: number;
}

/** Clears result rows, old content and entries that are too old or over budget. */
export class Expiry {
  readonly #deps: ExpiryDependencies;
  readonly #mutex = new Mutex();
  #next: NodeJS.Timeout | undefined;
  #hourly: NodeJS.Timeout | undefined;
  #hasGarbage = false;
  #isClosed = false;

  constructor(deps: ExpiryDependencies) {
    this.#deps = deps;
  }

  start(): void {
    const sweepSoon = (): void => {
      this.#next ??= setTimeout(() => {
        this.#next = undefined;
        this.#mutex
          .run(() => this.#sweep())
          .catch((error: unknown) => console.error('Cannot clear old entries:', error));
      }, sweepDelayMs).unref();
    };
    this.#hourly = setInterval(() => {
      this.#hasGarbage = true;
      sweepSoon();
    }, hourMs).unref();
    this.#deps.events.on('settings', sweepSoon).on('history', sweepSoon);
    sweepSoon();
  }

  /** Runs `erase`, and then removes every trace of what it has deleted. */
  purge<Result>(erase: () => Promise<Result>): Promise<Result> {
    return this.#mutex.run(async () => {
      const result = await erase();
      await collectGarbage(this.#deps.timeline.content, true);
      this.#deps.database.vacuum();
      return result;
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#hourly);
    await this.#mutex.run(async () => clearTimeout(this.#next));
  }

  async #sweep(): Promise<void> {
    if (this.#isClosed) return;
    const { database, timeline, recorder, batches, preferences, events } = this.#deps;
    const cutoff = (days: number): number => timeline.entries.clock.cutoff(days * dayMs);
    const { undoDays } = preferences.values;
    const countWrites = database.sql<number>('SELECT total_changes()').pluck();
    await batches.flush();
    const writesBefore = countWrites.get();

    await this.#releaseRows(timeline.entries.clock.cutoff(keyLifeMs));
    await this.#dropOldContent(cutoff(undoDays));
    await this.#fitBudget(cutoff(1));
    for (const snapshot of Snapshot.all(database)) {
      if (
        snapshot.seenAt >= cutoff(Math.max(undoDays, commandDays)) ||
        recorder.find(snapshot.root)
      )
        continue;
      snapshot.delete();
      this.#hasGarbage = true;
    }
    await this.#deleteEntries(0, 1, cutoff(1));
    await this.#deleteEntries(1, 0, cutoff(Math.max(undoDays, commandDays)));
    await this.#deleteEntries(0, 0, cutoff(undoDays));
    await this.#deleteEntries(1, 1, cutoff(historyDays));
    if (countWrites.get() !== writesBefore) events.emit('expired');
    if (this.#hasGarbage) await collectGarbage(timeline.content);
    this.#hasGarbage = false;
  }

  async #releaseRows(cutoff: number): Promise<void> {
    const { database, rows, preferences } = this.#deps;
    const kept = 'FROM entries WHERE row_bytes IS NOT NULL';
    const { bytes = 0, newest } =
      database
        .sql<{ bytes: number; newest: number }>(
          `SELECT total(row_bytes) AS bytes, max(id) AS newest ${kept}`,
        )
        .get() ?? {};
    let excess = bytes - preferences.values.resultMegabytes * mebibyte;
    // The newest is never over budget, so that the last call can be paged.
    const due = database.sql<Kept>(
      `SELECT id, row_bytes AS bytes, created_at ${kept}
       AND (created_at < @cutoff OR (@excess > 0 AND id != @newest)) ORDER BY id LIMIT ${groupSize}`,
    );
    for (
      let group: Kept[];
      (group = due.all({ cutoff, excess, newest })).length > 0;
      await nextTurn()
    ) {
      const timeSlice = new TimeSlice();
      database.transaction(() => {
        for (const each of group) {
          if (timeSlice.isDue || (excess <= 0 && each.created_at >= cutoff)) continue;
          rows.release(each.id);
          excess -= each.bytes;
        }
      });
    }
  }

  async #dropOldContent(cutoff: number): Promise<void> {
    const drop = this.#deps.database.sql(
      `UPDATE entries SET content_bytes = NULL WHERE id IN (
         SELECT id FROM entries WHERE content_bytes IS NOT NULL AND created_at < ? AND status != 'applying' LIMIT 1000)`,
    );
    for (; drop.run(cutoff).changes > 0; await nextTurn()) this.#hasGarbage = true;
  }

  /** The project that holds the most gives way first, so none loses anything while under its share. */
  async #fitBudget(dayAgo: number): Promise<void> {
    const { database, preferences } = this.#deps;
    const budget = preferences.values.undoMegabytes * mebibyte;
    const projects = database
      .sql<{ project: string; bytes: number; newest: number }>(
        `SELECT project, total(content_bytes) AS bytes, max(id) AS newest
         FROM entries WHERE content_bytes IS NOT NULL GROUP BY project`,
      )
      .all();
    let total = projects.reduce((sum, { bytes }) => sum + bytes, 0);
    if (total <= budget) return;

    // Changes to ignored files go first, and a project's newest entry never does.
    const oldest = database.sql<Kept>(
      `SELECT id, content_bytes AS bytes FROM entries
       WHERE project = @project AND content_bytes IS NOT NULL AND id != @newest AND status NOT IN ('applying', 'running')
         AND NOT (@hasGrace AND created_at > @dayAgo AND kind != 'batch' AND EXISTS (
           SELECT 1 FROM changes WHERE entry = entries.id AND NOT is_ignored AND after ->> 'kind' = 'absent'))
       ORDER BY is_changing AND EXISTS (SELECT 1 FROM changes WHERE entry = entries.id AND NOT is_ignored), id LIMIT ${groupSize}`,
    );
    const drop = database.sql('UPDATE entries SET content_bytes = NULL WHERE id = ?');
    const share = (budget * refillShare) / projects.length;
    const candidates = new Set(projects);
    for (; total > budget * refillShare; await nextTurn()) {
      const [largest, second] = [...candidates].toSorted((left, right) => right.bytes - left.bytes);
      if (!largest || largest.bytes <= share) return;
      const group = oldest.all({
        ...largest,
        dayAgo,
        hasGrace: Number(largest.bytes < budget + deletionGraceBytes),
      });
      if (group.length === 0) {
        // What it must keep is not the others' to pay for.
        total -= largest.bytes - share;
        candidates.delete(largest);
      }
      database.transaction(() => {
        for (const { id, bytes } of group) {
          drop.run(id);
          this.#hasGarbage = true;
          [total, largest.bytes] = [total - bytes, largest.bytes - bytes];
          if (total <= budget * refillShare || largest.bytes < Math.max(share, second?.bytes ?? 0))
            return;
        }
      });
    }
  }

  async #deleteEntries(isChanging: number, isBatch: number, cutoff: number): Promise<void> {
    const remove = this.#deps.database.sql(
      `DELETE FROM entries WHERE id IN (SELECT id FROM entries
         WHERE is_changing = ? AND created_at < ? AND (kind = 'batch') = ? AND content_bytes IS NULL AND status != 'running' LIMIT ${groupSize})`,
    );
    while (remove.run(isChanging, cutoff, isBatch).changes > 0) await nextTurn();
  }
}
