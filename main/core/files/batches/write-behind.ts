import { setImmediate as nextTurn } from 'node:timers/promises';
import { mebibyte } from '../../../platform/units.ts';
import type { HostEvents } from '../../access/events.ts';
import type { Database } from '../../store/database.ts';
import type { Timeline } from '../../timeline/timeline.ts';
import type { BatchOutcome } from './batch.ts';
import type { RowStore } from './row-store.ts';

const delayMs = 100;
const rowsPerTransaction = 500;
/** A row's id, state and field names. */
const rowOverheadBytes = 200;
const maxUnstoredBytes = 4 * mebibyte;

interface WriteBehindDependencies {
  database: Database;
  timeline: Timeline;
  rows: RowStore;
  events: HostEvents;
}

/** Stores batches that changed nothing after their replies have gone, many in one transaction. */
export class WriteBehind {
  readonly #deps: WriteBehindDependencies;
  #waiting: BatchOutcome[] = [];
  #waitingBytes = 0;
  #storingBytes = 0;
  #timer: NodeJS.Timeout | undefined;
  #flushed: Promise<void> = Promise.resolve();

  constructor(deps: WriteBehindDependencies) {
    this.#deps = deps;
  }

  /** Makes the caller wait only when results come faster than they can be stored. */
  add(outcome: BatchOutcome, rowBytes: number): Promise<void> | undefined {
    this.#waiting.push(outcome);
    this.#waitingBytes += rowBytes + outcome.rows.length * rowOverheadBytes;
    if (this.#waitingBytes + this.#storingBytes > maxUnstoredBytes) return this.flush();
    this.#timer ??= setTimeout(() => void this.flush(), delayMs);
    return undefined;
  }

  /** Never rejects: rows that cannot be stored are like rows that have expired. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const outcomes = this.#waiting.splice(0);
    if (outcomes.length === 0) return this.#flushed;
    const bytes = this.#waitingBytes;
    this.#waitingBytes = 0;
    this.#storingBytes += bytes;
    this.#flushed = this.#flushed
      .then(() => this.#store(outcomes))
      .catch((error: unknown) => console.error('Cannot store results:', error))
      .then(() => {
        this.#storingBytes -= bytes;
        this.#deps.events.emit('history');
      });
    return this.#flushed;
  }

  async #store(outcomes: BatchOutcome[]): Promise<void> {
    const isLarge = ({ rows }: BatchOutcome): boolean => rows.length > rowsPerTransaction;
    const small = outcomes.filter((outcome) => !isLarge(outcome)).toReversed();
    while (small.length > 0) {
      this.#deps.database.transaction(() => {
        for (let count = 0, next; count < rowsPerTransaction && (next = small.pop());) {
          this.#deps.rows.append(this.#deps.timeline.entries.insert(next.batch), next.rows);
          count += next.rows.length + 1;
        }
      });
      await nextTurn();
    }
    for (const { batch, rows } of outcomes.filter(isLarge)) {
      await this.#deps.rows.save(this.#deps.timeline.entries.insert(batch), rows);
    }
  }
}
