import { setImmediate as nextTurn } from 'node:timers/promises';
import { Mutex, TimeSlice } from '../../platform/async.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import { mebibyte } from '../../platform/units.ts';
import { maxChangeBytes } from '../disk/entry.ts';
import type { Database } from '../store/database.ts';
import type { RecordedChange } from '../timeline/change-store.ts';
import type { ContentStore } from '../timeline/content-store.ts';
import { ContentWriter } from '../timeline/content-writer.ts';
import type { LiveTree } from '../tree/live-tree.ts';
import type { TreeLease, Trees } from '../tree/trees.ts';
import { Capture, type Update } from './capture.ts';
import { Snapshot } from './snapshot.ts';
import { StalePaths } from './stale-paths.ts';

const maxBytes = 4 * 1024 * mebibyte;
const updatesPerCommit = 1000;

/** What one pass has found. */
export interface Findings {
  changes: RecordedChange[];
  /** Ignored folders and `node_modules` in which something changed. */
  uncovered: string[];
  headMoved: { from: string; to: string } | undefined;
}

/** Puts findings into the timeline. It is called inside the transaction that stores them. */
export type Attribute = (findings: Findings) => void;

interface RecordingDependencies {
  database: Database;
  content: ContentStore;
  trees: Trees;
}

/** Keeps one root's snapshot up with its live tree, and hands over the differences. */
export class RootRecording {
  readonly root: string;
  readonly tree: LiveTree;
  /** Resolves when the first capture has ended, which it may have with a `problem`. */
  readonly opened: Promise<void>;
  isOpen = false;
  /** Why the last pass failed. */
  problem: Failure | undefined;
  readonly #deps: RecordingDependencies;
  readonly #lease: TreeLease;
  readonly #stale = new StalePaths();
  readonly #mutex = new Mutex();
  #snapshot: Snapshot | undefined;
  #compared = { done: 0, total: 0 };
  #isClosed = false;

  constructor(
    root: string,
    deps: RecordingDependencies,
    attributeIn: (tree: LiveTree) => Attribute,
  ) {
    this.root = root;
    this.#deps = deps;
    this.#lease = deps.trees.lease(root);
    this.tree = this.#lease.tree;
    this.opened = this.#open(attributeIn(this.tree));
  }

  /** How much of the first capture is done, from 0 to 1. */
  get progress(): number {
    return Math.min(0.99, this.#compared.done / (this.#compared.total || 1));
  }

  /** False if `flush` would find nothing. */
  get mayHaveChanges(): boolean {
    return !this.#mutex.isIdle || !this.#stale.isEmpty || this.tree.mayBeStale;
  }

  /** Records all that has changed so far. Never rejects; see `problem`. */
  flush(attribute: Attribute): Promise<void> | undefined {
    if (this.mayHaveChanges || this.problem) return this.#mutex.run(() => this.#flush(attribute));
    if (this.#snapshot) this.#snapshot.seenAt = Date.now();
    return undefined;
  }

  /** Runs `write` with no pass under way, after recording what has changed, at least at `paths`. */
  whilePaused<Result>(
    write: () => Promise<Result>,
    paths: string[] | undefined,
    attribute: Attribute,
  ): Promise<Result> {
    return this.#mutex.run(async () => {
      if (paths && this.isOpen && (!this.#stale.isEmpty || this.tree.mayBeStale))
        await this.#flush(attribute, paths);
      return write();
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.opened;
    await this.#mutex
      .run(async () => {
        this.tree.listeners.delete(this.#stale.note);
        this.#lease[Symbol.dispose]();
        if (typeof this.#snapshot?.completeAfter === 'number') this.#snapshot.save();
      })
      .catch((error: unknown) => console.error('Cannot store when a root was last seen:', error));
  }

  async #open(attribute: Attribute): Promise<void> {
    // Batches get their turn between two commits, so none waits for the whole capture.
    await this.#flush(attribute, undefined, (work) => this.#mutex.run(work));
    this.isOpen = true;
  }

  async #flush(
    attribute: Attribute,
    only?: string[],
    locked = (work: () => Promise<boolean>): Promise<boolean> => work(),
  ): Promise<void> {
    if (this.#isClosed || this.problem?.code === 'too_large') return;
    const { database, content } = this.#deps;
    const startedAt = Date.now();
    try {
      await this.tree.sync(only);
      const snapshot = this.#snapshot ?? this.#begin();
      let writer = new ContentWriter(content);
      using pins = new ContentWriter(content);
      const capture = new Capture({ snapshot, stale: this.#stale, content, pins }, () => writer);
      const updates = capture.updates();
      const commitSome = async (): Promise<boolean> => {
        using own = (writer = new ContentWriter(content));
        const { some, isLast } = await this.#take(updates);
        await own.flush();
        const uncovered = isLast ? [...this.#stale.uncovered] : [];
        const headMoved = isLast ? capture.headMoved : undefined;
        if (some.length > 0 || uncovered.length > 0)
          database.transactionWithoutSync(() => {
            own.commit();
            for (const update of some) snapshot.put(update);
            attribute({
              changes: some.flatMap(({ change }) => change ?? []),
              uncovered,
              headMoved,
            });
          });
        for (const folder of uncovered) this.#stale.uncovered.delete(folder);
        return isLast;
      };
      while (!(await locked(commitSome))) await nextTurn();
      if (!only || this.tree.isWatched) snapshot.seenAt = startedAt;
      if (snapshot.completeAfter === null) snapshot.save();
      this.problem = undefined;
    } catch (error) {
      this.problem = toFailure(error, "Deckhand's state folder");
      if (this.problem.code === 'store_damaged') database.markSuspect();
      if (this.#snapshot && this.problem.code !== 'too_large') this.#stale.markAll(this.tree.root);
    }
  }

  #begin(): Snapshot {
    const { files, bytes } = this.tree.counted;
    if (bytes > maxBytes) throw new Failure('too_large', 'it has more than 4 GiB of files');
    const snapshot = (this.#snapshot = Snapshot.open(this.#deps.database, this.root));
    this.#compared.total = files;
    this.#stale.markAll(this.tree.root);
    this.tree.listeners.add(this.#stale.note);
    return snapshot;
  }

  async #take(
    updates: AsyncGenerator<Update | undefined, void>,
  ): Promise<{ some: Update[]; isLast: boolean }> {
    const some: Update[] = [];
    const timeSlice = new TimeSlice();
    for (let bytes = 0; some.length < updatesPerCommit && bytes < maxChangeBytes;) {
      if (this.#isClosed) throw new Failure('stopped', 'Deckhand is stopping');
      const { value, done } = await updates.next();
      if (done) return { some, isLast: true };
      this.#compared.done += 1;
      if (value) some.push(value);
      if (value?.version.kind === 'file') bytes += value.version.size;
      if (timeSlice.isDue) await timeSlice.yieldIfDue();
    }
    return { some, isLast: false };
  }
}
