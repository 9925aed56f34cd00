import { toFailure } from '../../../platform/errors.ts';
import { applyChanges } from '../../disk/apply-changes.ts';
import type { Change } from '../../disk/entry.ts';
import { folderIdentity } from '../../disk/stamp.ts';
import { noteWritten } from '../../recording/note-written.ts';
import type { Recorder } from '../../recording/recorder.ts';
import type { Database } from '../../store/database.ts';
import type { ContentWriter } from '../../timeline/content-writer.ts';
import type { Timeline } from '../../timeline/timeline.ts';
import type { Batch, BatchOutcome } from './batch.ts';
import { journal } from './journal.ts';
import { rollBack } from './roll-back.ts';
import type { RowStore } from './row-store.ts';
import { isRootUnavailable, rootUnavailable } from './unavailable-root.ts';

interface CommitterDependencies {
  database: Database;
  timeline: Timeline;
  recorder: Recorder;
  rows: RowStore;
}

type JournalledBatch = Batch & { id: number };

/** Makes a batch all or nothing: journal, apply, commit; and otherwise roll back, now or at start. */
export class Committer {
  readonly #deps: CommitterDependencies;
  readonly #unrecorded: [id: number, outcome: BatchOutcome][] = [];
  /** Journalled but not committed. They stay here while their root is unavailable. */
  readonly #uncommitted = new Set<JournalledBatch>();
  #recovery: Promise<void> | undefined;

  constructor(deps: CommitterDependencies) {
    this.#deps = deps;
  }

  async commit(
    outcome: BatchOutcome,
    changes: Change[],
    writer: ContentWriter,
  ): Promise<BatchOutcome> {
    const { timeline, rows } = this.#deps;
    const { batch } = outcome;
    const { content, entries } = timeline;
    const startedAt = performance.now();
    await this.recordPendingRollbacks();
    const id = await journal(this.#deps, batch, changes, writer).catch(async (error: unknown) => {
      // Some of a large batch's rows may have been stored.
      const partial = entries.byRef(batch.ref);
      if (partial)
        await this.#finishRollback({ ...batch, id: partial.id }, [], nothingApplied(batch));
      throw error;
    });

    let failed = await applyChanges(changes, { tag: batch.ref, content });
    try {
      if (!failed) {
        await noteWritten(
          this.#deps,
          changes.map(({ path, after }) => ({ path, version: after })),
        );
        batch.facts.projectIdentity = folderIdentity(batch.project);
        batch.facts.elapsedMs += Math.round(performance.now() - startedAt);
        await rows.save(id, outcome.rows, () => {
          entries.update(batch);
          entries.markUndone(batch);
        });
        return outcome;
      }
    } catch (error) {
      const touched = new Set(changes.map((change) => change.path));
      failed = { failure: toFailure(error, "Deckhand's journal"), failedPath: undefined, touched };
    }

    const failure = { error: failed.failure.message, code: failed.failure.code };
    const undone = await rollBack({ ...failed, batch, changes, failure, content });
    if (await this.#finishRollback({ ...batch, id }, changes, undone)) return undone;
    throw rootUnavailable(batch);
  }

  /**
   * Records the rollbacks that a full disk kept from being stored. No batch may run before that, or
   * the next start would roll back over its changes.
   */
  async recordPendingRollbacks(): Promise<void> {
    for (let next; (next = this.#unrecorded.shift());) {
      try {
        await this.#settle(...next);
      } catch (error) {
        this.#unrecorded.unshift(next);
        throw error;
      }
    }
  }

  /** Takes back batches that were journalled and never committed. */
  async recover(unfinished: JournalledBatch[]): Promise<void> {
    for (const batch of unfinished) this.#uncommitted.add(batch);
    await this.recoverAvailable();
  }

  /**
   * Rolls back the batches whose root is available again. Every batch waits for this, so none sees
   * another half applied.
   */
  recoverAvailable(): Promise<void> | undefined {
    if (this.#uncommitted.size === 0) return undefined;
    return (this.#recovery ??= this.#recoverAll().finally(() => (this.#recovery = undefined)));
  }

  async #recoverAll(): Promise<void> {
    const { timeline, recorder } = this.#deps;
    const failure = {
      error: 'Deckhand was cut off while it applied this batch.',
      code: 'host_ended',
    };
    for (const batch of this.#uncommitted) {
      const changes = await timeline.changes.ofEntry(batch.id);
      if (isRootUnavailable(batch.facts.root, changes)) continue;
      await recorder.whilePaused(
        changes.map((change) => change.path),
        async () => {
          const outcome = await rollBack({ batch, changes, failure, content: timeline.content });
          await this.#finishRollback(batch, changes, outcome);
        },
      );
    }
  }

  /** False if the root is unavailable, so that the rollback must be repeated later. */
  async #finishRollback(
    batch: JournalledBatch,
    changes: Change[],
    outcome: BatchOutcome,
  ): Promise<boolean> {
    if (isRootUnavailable(batch.facts.root, changes)) {
      this.#uncommitted.add(batch);
      return false;
    }
    await this.#settle(batch.id, outcome).catch(() => this.#unrecorded.push([batch.id, outcome]));
    this.#uncommitted.delete(batch);
    return true;
  }

  async #settle(id: number, { batch, rows: settledRows }: BatchOutcome): Promise<void> {
    const { database, timeline, rows } = this.#deps;
    // The snapshot may have the new versions already. Files that could not be put back are
    // recorded by the next pass.
    const changes = await timeline.changes.ofEntry(id);
    await noteWritten(
      this.#deps,
      changes.map(({ path, before }) => ({ path, version: before })),
      true,
    );
    rows.release(id);
    await rows.save(id, settledRows, () => {
      timeline.entries.update(batch);
      if (batch.status === 'rolled_back')
        database.sql('UPDATE entries SET content_bytes = NULL WHERE id = ?').run(id);
    });
  }
}

function nothingApplied(batch: Batch): BatchOutcome {
  return { batch: { ...batch, status: 'rolled_back' }, rows: [] };
}
