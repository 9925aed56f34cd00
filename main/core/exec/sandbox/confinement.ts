import path from 'node:path';
import { Mutex } from '../../../platform/async.ts';
import { statOf } from '../../disk/stat.ts';
import type { GuardedRoot, ActiveSandbox } from '../held/guarded-root.ts';
import type { Holder } from '../held/held-files.ts';
import { isAtTop } from '../held/self-running-guard.ts';
import type { NetworkUser } from '../network/networks.ts';
import { killTrees, pauseTree } from '../process/kill-trees.ts';
import type { ProcessTree } from '../process/process-tree.ts';
import { addOvermounts, completeSandbox, findSandbox } from './add-mounts.ts';
import type { SandboxBounds } from './bounds.ts';
import { inside } from './bubblewrap.ts';
import { planOvermounts } from './plan-rules.ts';
import type { PrivateFolder } from './private-folder.ts';
import type { Rule, View } from './rule.ts';

export interface ConfinementPlan {
  id: string;
  holder: Holder;
  cwd: string;
  /** The client's. */
  workingFolder: string;
  bounds: SandboxBounds;
  view: View;
  privateFolder: PrivateFolder;
  roots: GuardedRoot[];
  /** A command, as opposed to a job or a server. */
  isCommand: boolean;
}

/** One sandbox, from before it starts until nothing of it is left. */
export class Confinement implements ActiveSandbox, NetworkUser {
  readonly plan: ConfinementPlan;
  readonly startedAt = Date.now();
  readonly hosts = new Map<string, boolean>();
  readonly locks = new Set<string>();
  readonly workFolders: string[];
  isForeground: boolean;
  /** Why Deckhand ended it, if it did. */
  problem: string | undefined;
  readonly #mutex = new Mutex();
  readonly #startTime = performance.now();
  #tree: ProcessTree | undefined;
  #isStale = false;

  constructor(plan: ConfinementPlan) {
    this.plan = plan;
    this.isForeground = plan.isCommand;
    this.workFolders = [...plan.bounds.writable, plan.holder.scope, plan.workingFolder];
  }

  get id(): string {
    return this.plan.id;
  }

  get holder(): Holder {
    return this.plan.holder;
  }

  get writable(): string[] {
    return this.plan.bounds.writable;
  }

  get repository(): string | undefined {
    return this.plan.bounds.repository;
  }

  /** A command gets the config and hooks of its own repositories read-only, and a job all such files. */
  lockExisting(): void {
    const { roots, isCommand } = this.plan;
    const gitFolders = [
      ...this.workFolders.map((folder) => path.join(folder, '.git')),
      this.repository,
    ];
    const isOwn = (top: string): boolean =>
      ['config', 'hooks'].includes(path.basename(top)) && gitFolders.includes(path.dirname(top));
    for (const top of roots.flatMap(({ guard }) => guard.tops))
      if (!isCommand || isOwn(top)) this.locks.add(top);
  }

  overmounts(): Rule[] {
    return planOvermounts(this.plan.view, this.plan.roots, this.locks);
  }

  /** `isWaiting`: it was started without its overmounts. */
  attach(tree: ProcessTree, isWaiting: boolean): void {
    this.#tree = tree;
    if (isWaiting || this.#isStale) this.onChange(isWaiting);
  }

  onChange(isWaiting = false): void {
    if (process.platform !== 'linux' || (this.#isStale && this.#tree && !this.#mutex.isIdle))
      return;
    this.#isStale = true;
    // A file may go between being listed and being covered.
    const update = (): Promise<void> => this.#updateMounts(isWaiting);
    if (this.#tree)
      this.#mutex
        .run(() => update().catch(update))
        .catch((error: Error) => this.abort(error.message));
  }

  pause(): Promise<() => void> {
    return pauseTree(this.#tree);
  }

  abort(cause: string): void {
    if (!this.#tree || this.#tree.exitedAt) return;
    this.problem ??= cause;
    void killTrees([this.#tree]);
  }

  /** Whether git tried to change a config that is read-only, which it may not even report. */
  get wasConfigWritten(): boolean {
    return this.plan.roots.some(({ index }) =>
      index.configWrites
        .entries()
        .some(
          ([config, at]) =>
            at >= this.#startTime &&
            this.locks.has(config) &&
            (statOf(config)?.ctimeMs ?? 0) < this.startedAt,
        ),
    );
  }

  async #updateMounts(isWaiting: boolean): Promise<void> {
    const { view, roots, privateFolder, isCommand } = this.plan;
    const pid = this.#tree?.root?.pid;
    const sandbox = pid === undefined ? undefined : await findSandbox(pid);
    this.#isStale = false;
    if (!sandbox) return;
    // Once a job cannot change what the user has approved, a change to it is the user's.
    const approved = roots.flatMap(({ guard }) =>
      isCommand
        ? []
        : guard.tops.filter(
            (top) => !this.locks.has(top) && isAtTop(top, [this]) && guard.filledTops.has(top),
          ),
    );
    const missing = planOvermounts(view, roots, [...this.locks, ...approved]).filter(
      ({ filePath }) => !sandbox.mountPoints.has(filePath) && statOf(filePath),
    );
    try {
      if (isWaiting && !sandbox.mountPoints.has(inside.ready))
        await completeSandbox(sandbox, missing, view.foldersToPin(missing), privateFolder.mounts);
      else if (missing.length > 0) await addOvermounts(sandbox, missing, privateFolder.mounts);
    } catch (error) {
      if (pid !== undefined && (await findSandbox(pid))) throw error;
    }
    if (approved.length > 0) await Promise.all(roots.map((root) => root.catchUp()));
    for (const top of approved) this.locks.add(top);
  }
}
