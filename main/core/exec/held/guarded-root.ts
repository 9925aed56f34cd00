import { chmodSync } from 'node:fs';
import path from 'node:path';
import { Mutex } from '../../../platform/async.ts';
import { Failure, toFailure } from '../../../platform/errors.ts';
import { isInside, outermost } from '../../../platform/paths.ts';
import type { Secrets } from '../../access/secrets.ts';
import type { Change } from '../../disk/entry.ts';
import { statOf } from '../../disk/stat.ts';
import type { Database } from '../../store/database.ts';
import type { PreferenceStore } from '../../store/preferences.ts';
import type { LiveTree } from '../../tree/live-tree.ts';
import type { TreeLease, Trees } from '../../tree/trees.ts';
import type { HeldFiles, Holder } from './held-files.ts';
import { ProtectedIndex } from './protected-index.ts';
import { putBack } from './put-back.ts';
import { SecretTracker } from './secret-tracker.ts';
import { SelfRunningGuard, type Writer } from './self-running-guard.ts';

/** Long enough for git to finish a small checkout, and far shorter than a client takes to reload. */
const commandDelayMs = 50;
const jobDelayMs = 5;
const quietMs = 1000;
const maxDeferralMs = 10_000;
const maxTries = 5;
const maxClosedDepth = 2048;

/** A sandbox that reaches the root. */
export interface ActiveSandbox extends Writer {
  holder: Holder;
  /** A command that an agent is waiting for. */
  isForeground: boolean;
  startedAt: number;
  /** Stops its processes until the returned function is called. */
  pause(): Promise<() => void>;
  /** The protected paths may have changed. */
  onChange(): void;
  /** Something could not be protected from it. */
  abort(cause: string): void;
}

export interface GuardDependencies {
  stateFolder: string;
  database: Database;
  preferences: PreferenceStore;
  trees: Trees;
  secrets: Secrets;
  heldFiles: HeldFiles;
  hasDesktop: boolean;
}

/** Watches one root for as long as sandboxes run there. */
export class GuardedRoot {
  readonly root: string;
  readonly index: ProtectedIndex;
  readonly guard: SelfRunningGuard;
  readonly secrets: SecretTracker;
  readonly sandboxes = new Set<ActiveSandbox>();
  readonly #deps: GuardDependencies;
  readonly #lease: TreeLease;
  readonly #mutex = new Mutex();
  readonly #repositories = new Set<string>();
  readonly #unreadable = new Set<string>();
  #next: NodeJS.Timeout | undefined;
  #poll: NodeJS.Timeout | undefined;
  #deferredSince: number | undefined;
  #stored: string | undefined;

  constructor(root: string, deps: GuardDependencies) {
    this.root = root;
    this.#deps = deps;
    this.#lease = deps.trees.lease(root);
    this.index = new ProtectedIndex(this.tree, deps.preferences.hasSecretName);
    this.guard = new SelfRunningGuard(root, this.index, deps.heldFiles);
    this.secrets = new SecretTracker(root, this.index, deps.secrets);
  }

  get tree(): LiveTree {
    return this.#lease.tree;
  }

  /** Once this resolves, whatever changes may be the sandbox's doing. */
  join(sandbox: ActiveSandbox): Promise<void> {
    return this.#mutex.run(async () => {
      if (sandbox.repository && !this.#repositories.has(sandbox.repository))
        this.index.isDirty = Boolean(this.#repositories.add(sandbox.repository));
      await this.#check(this.#writers.length === 0).catch((error: unknown) => {
        const { code, message } = toFailure(error);
        const text = `The sandbox cannot search ${this.root} for secrets: ${message}. Approve smaller folders.`;
        throw code === 'too_large' ? new Failure(code, text) : error;
      });
      this.sandboxes.add(sandbox);
      this.#store(sandbox.holder);
      this.#listen();
    });
  }

  /** Holds what is new since the last host stored these `locks`, when a sandbox was running. */
  judgeLeftovers(holder: Holder, locks: string[]): Promise<void> {
    const folders = [this.root, holder.scope];
    const writer = {
      holder,
      locks: new Set(locks),
      workFolders: folders,
      writable: [this.root],
      repository: undefined,
      isForeground: false,
    };
    return this.#mutex.run(async () => {
      await this.index.sync();
      await this.#holdChanges([writer], true);
      this.#forgetIfEmpty();
    });
  }

  /** For when a command has exited, or with `leaves`, when nothing of a sandbox is left. */
  settle(sandbox: ActiveSandbox, leaves: boolean): Promise<void> {
    return this.#mutex.run(async () => {
      if (!this.sandboxes.has(sandbox)) return;
      const isAlone = this.#writers.every((each) => each === sandbox || !each.isForeground);
      await this.#check(isAlone).catch((error: unknown) => this.#fail(error));
      if (leaves) this.sandboxes.delete(sandbox);
    });
  }

  /** Resolves once the checks that are under way or due have ended. */
  catchUp(): Promise<void> {
    return this.#mutex.run(async () => {
      if (this.sandboxes.size > 0)
        await this.#check(this.#isQuiet).catch((error: unknown) => this.#fail(error));
    });
  }

  async close(): Promise<void> {
    await this.#mutex.run(async () => {
      for (const timer of [this.#next, this.#poll]) clearTimeout(timer);
      this.#forgetIfEmpty();
      this.sandboxes.clear();
      this.index.close();
      this.#lease[Symbol.dispose]();
    });
  }

  get #writers(): ActiveSandbox[] {
    const overlaps = (folder: string): boolean =>
      isInside(folder, this.root) || isInside(this.root, folder);
    return [...this.sandboxes].filter(({ writable }) => writable.some(overlaps));
  }

  /** A job may run for hours, so its writes count as final after a quiet period. */
  get #isQuiet(): boolean {
    const now = performance.now();
    const hasPaused =
      now - this.tree.lastEventAt > quietMs || now - (this.#deferredSince ?? now) > maxDeferralMs;
    return hasPaused && !this.#writers.some(({ isForeground }) => isForeground);
  }

  async #check(isFinal: boolean): Promise<void> {
    const { index, guard } = this;
    const writers = this.#writers;
    await index.sync();
    if (isFinal) await this.#reopenAll(writers.length > 0);
    const isUnwatched = this.#repositories.values().some((each) => !isInside(this.root, each));
    const hasChanged = index.isDirty || (isFinal && guard.hasNewLinks);
    if (hasChanged || isUnwatched || guard.hasDeferred) {
      index.isDirty = false;
      await this.#holdChanges(writers, isFinal);
      this.secrets.update(writers);
      this.#deferredSince = guard.hasDeferred
        ? (this.#deferredSince ?? performance.now())
        : undefined;
      if (writers[0]) this.#store(writers[0].holder);
    }
    if (hasChanged) for (const sandbox of this.sandboxes) sandbox.onChange();
  }

  async #holdChanges(
    writers: (Writer & Pick<ActiveSandbox, 'holder' | 'isForeground'> & Partial<ActiveSandbox>)[],
    isFinal: boolean,
  ): Promise<void> {
    const { heldFiles, stateFolder, hasDesktop } = this.#deps;
    const find = (): Promise<Change[]> =>
      this.guard.findChanges(writers, [...this.#repositories], isFinal);
    let changes = await find();
    const suspect = writers.findLast(({ isForeground }) => isForeground) ?? writers.at(-1);
    if (changes.length === 0 || !suspect) return;
    // With a prompt answer, the command goes on as if nothing had been held.
    const resume =
      hasDesktop && suspect.isForeground && !isFinal ? await suspect.pause?.() : undefined;
    try {
      for (let tries = 1; changes.length > 0; tries += 1) {
        if (tries > maxTries)
          throw new Failure('failed', `${changes[0]?.path} could not be put back`);
        heldFiles.add(this.root, suspect.holder, changes);
        for (const change of changes)
          await putBack(change, path.join(stateFolder, 'held')).catch(
            (error: unknown) => tries === maxTries && console.error(error),
          );
        await this.index.sync();
        changes = await find();
      }
    } finally {
      heldFiles.askAll();
      if (resume) void heldFiles.waitForAnswer(suspect.holder.scope, this.root).finally(resume);
    }
  }

  /** Each folder that is opened may hold another closed one. */
  async #reopenAll(hasWriters: boolean): Promise<void> {
    for (let depth = 0; depth < maxClosedDepth && this.#reopenFolders(hasWriters); depth += 1) {
      await this.index.sync();
      this.index.isDirty = true;
    }
  }

  /** Makes folders readable again, so that a command cannot hide files in them. True if any was not. */
  #reopenFolders(hasWriters: boolean): boolean {
    const closed = [...this.tree.unreadable].filter((folder) => !this.#unreadable.has(folder));
    for (const folder of outermost(closed)) {
      try {
        const stats = statOf(folder);
        if (hasWriters && stats?.isDirectory() && (stats.mode & 0o500) !== 0o500)
          chmodSync(folder, stats.mode | 0o500);
        else this.#unreadable.add(folder);
      } catch {
        this.#unreadable.add(folder);
      }
    }
    return closed.length > 0;
  }

  #listen(): void {
    const checkAfter = (ms: number): NodeJS.Timeout =>
      setTimeout(() => {
        this.#next = undefined;
        void this.catchUp().then(() => this.#listen());
      }, ms).unref();
    clearTimeout(this.#poll);
    if (this.sandboxes.size === 0) return this.#forgetIfEmpty();
    const hasCommand = this.sandboxes.values().some(({ isForeground }) => isForeground);
    // Without watches each check is a scan, and scans must not follow one another without a pause.
    const scanPauseMs = this.tree.isWatched ? 0 : this.tree.counted.files / 30;
    const delayMs = Math.max(scanPauseMs, hasCommand ? commandDelayMs : jobDelayMs);
    this.tree.notifyOnce(() => (this.#next ??= checkAfter(delayMs)));
    const needsPoll =
      hasCommand || this.guard.hasDeferred || !this.tree.isWatched || this.#repositories.size > 0;
    if (needsPoll)
      this.#poll = checkAfter(
        this.tree.isWatched ? quietMs : Math.max(quietMs, this.tree.counted.files / 10),
      );
  }

  /** For the next host, if this one is killed. */
  #store(holder: Holder): void {
    if (this.#writers.length === 0) return;
    const state = JSON.stringify({
      holder: { ...holder, command: 'a program' },
      locks: this.guard.tops,
    });
    if (state === this.#stored) return;
    const store = this.#deps.database.sql('REPLACE INTO guarded_roots VALUES (?, ?)');
    this.#deps.database.transactionWithoutSync(() => store.run(this.root, (this.#stored = state)));
  }

  #forgetIfEmpty(): void {
    if (this.sandboxes.size > 0) return;
    this.guard.forgetExpected();
    this.#stored = undefined;
    const remove = this.#deps.database.sql('DELETE FROM guarded_roots WHERE root = ?');
    this.#deps.database.transactionWithoutSync(() => remove.run(this.root));
  }

  #fail(error: unknown): void {
    const { code, message } = toFailure(error);
    // A root that is gone has nothing left to protect.
    if (code === 'not_found' || code === 'stopped') return;
    for (const sandbox of this.sandboxes) sandbox.abort(message);
  }
}
