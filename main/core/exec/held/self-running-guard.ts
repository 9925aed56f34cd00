import path from 'node:path';
import { displayPath, isInside, pathAndParents } from '../../../platform/paths.ts';
import { absent, type Change, type DiskEntry } from '../../disk/entry.ts';
import { readEntry, unsaved } from '../../disk/read-entry.ts';
import { stampOf } from '../../disk/stamp.ts';
import { statOf } from '../../disk/stat.ts';
import { listGuardedFiles, tryTo, type GuardedFile, type GuardedFiles } from './guarded-files.ts';
import { isHarmlessRemoval, isHarmlessToGit } from './harmless.ts';
import { approvalKey, type HeldFiles } from './held-files.ts';
import type { ProtectedIndex } from './protected-index.ts';

/** A sandbox that can write in the root. */
export interface Writer {
  /** Where it works. A client is reading the files at the top of these. */
  workFolders: string[];
  writable: string[];
  /** What is mounted read-only in it. */
  locks: Set<string>;
  /** A worktree's repository. */
  repository: string | undefined;
}

interface Version extends Omit<GuardedFile, 'stats'> {
  entry: DiskEntry;
  stamp: number;
  links: number;
}

/** Knows which version of each self-running file is in force, and finds those that a sandbox left. */
export class SelfRunningGuard {
  /** A change has been seen, and waits for a final check. */
  hasDeferred = false;
  readonly #root: string;
  readonly #index: ProtectedIndex;
  readonly #held: HeldFiles;
  readonly #inForce = new Map<string, Version>();
  /** By path, the key of what Deckhand itself is writing there. */
  readonly #expected = new Map<string, string>();
  #listed: GuardedFiles | undefined;
  /** The repositories that were there at the last final check. */
  #settledRepositories = new Set<string>();

  constructor(root: string, index: ProtectedIndex, held: HeldFiles) {
    this.#root = root;
    this.#index = index;
    this.#held = held;
  }

  /** What can be mounted read-only: no symlink can, and a worktree's pointer would keep it from being removed. */
  get tops(): string[] {
    const inForce = this.filledTops;
    return [...(this.#listed?.tops ?? [])].filter(
      (top) =>
        path.basename(top) !== 'commondir' &&
        this.#listed?.files.get(top)?.stats.isFile() !== false &&
        (!this.hasDeferred || inForce.has(top)),
    );
  }

  /** Those that have a file in force. */
  get filledTops(): Set<string> {
    return new Set(this.#inForce.values().map(({ top }) => top));
  }

  /** No watch reports that a file has got a second name. */
  get hasNewLinks(): boolean {
    return this.#inForce
      .entries()
      .some(
        ([filePath, { repository, links }]) =>
          !repository && (tryTo(() => statOf(filePath))?.nlink ?? 0) > links,
      );
  }

  expect({ path: filePath, after }: Change): void {
    this.#expected.set(filePath, contentKey(after));
  }

  forgetExpected(): void {
    this.#expected.clear();
  }

  /** Accepts what is harmless or the user's, and returns the rest. Until `isFinal`, only what is urgent. */
  async findChanges(
    writers: Writer[],
    repositories: string[],
    isFinal: boolean,
  ): Promise<Change[]> {
    const listed = (this.#listed = listGuardedFiles(this.#root, this.#index, repositories));
    this.#index.watched = listed.unnamed;
    const suspect: Change[] = [];
    this.hasDeferred = false;
    // Removals last, so that a file that has moved counts as a copy.
    for (const filePath of new Set([...listed.files.keys(), ...this.#inForce.keys()])) {
      const [known, file] = [this.#inForce.get(filePath), listed.files.get(filePath)];
      if (file && known?.stamp === stampOf(file.stats) && known.stamp > 0) continue;
      const now = file && {
        ...file,
        stamp: stampOf(file.stats),
        links: file.stats.nlink,
        entry: await readVersion(filePath, file),
      };
      const about = now ?? known;
      if (!about) continue;
      const change = {
        path: filePath,
        before: known?.entry ?? absent,
        after: now?.entry ?? absent,
      };
      // Through a second name, a job could change a file that is read-only to it.
      const isLinked = (now?.links ?? 1) > (known?.links ?? 1);
      const verdict = this.#judge(change, about, writers, listed, isLinked);
      if (verdict === 'accept' && (now ?? isFinal)) this.#accept(change, now, writers);
      else if (verdict === 'hold' && (isFinal || this.#isUrgent(change, about, writers)))
        suspect.push(change);
      else this.hasDeferred = true;
    }
    for (const { locks } of writers)
      for (const lock of locks) if (!listed.tops.has(lock)) locks.delete(lock);
    if (isFinal) this.#settledRepositories = listed.gitFolders;
    // What was in the way goes first.
    return suspect.toSorted(
      (left, right) => Number(left.after.kind === 'absent') - Number(right.after.kind === 'absent'),
    );
  }

  #judge(
    change: Change,
    { top, repository }: Version,
    writers: Writer[],
    { gitFolders }: GuardedFiles,
    isLinked: boolean,
  ): 'accept' | 'hold' {
    const { path: filePath, before, after } = change;
    if (writers.every((writer) => !canWrite(writer, filePath))) return 'accept';
    if (isLinked && !repository) return 'hold';
    const isKnown =
      approvalKey('', before) === approvalKey('', after) ||
      this.#expected.get(filePath) === contentKey(after) ||
      this.#held.isApproved(this.#root, filePath, after);
    if (isKnown) return 'accept';
    if (repository)
      return isHarmlessToGit(change, { root: this.#root, gitFolders }) || this.#isCopy(change, top)
        ? 'accept'
        : 'hold';
    const isHarmless =
      after.kind === 'absent'
        ? isHarmlessRemoval(top) || !isAtTop(top, writers)
        : !isAtTop(top, writers) && this.#isCopy(change, top);
    return isHarmless ? 'accept' : 'hold';
  }

  #isCopy({ path: filePath, after }: Change, top: string): boolean {
    if (
      after.kind !== 'file' ||
      path.basename(top) === 'commondir' ||
      path.basename(top) === '.git'
    )
      return false;
    const key = approvalKey(displayPath(path.dirname(top), filePath), after);
    return this.#inForce
      .entries()
      .some(
        ([other, version]) =>
          version.entry.kind === 'file' &&
          version.entry.sha256 === after.sha256 &&
          approvalKey(displayPath(path.dirname(version.top), other), version.entry) === key,
      );
  }

  /** An empty file is still being written, and a removal may be undone by the same command. */
  #isUrgent({ after }: Change, { top, repository }: Version, writers: Writer[]): boolean {
    if (after.kind === 'absent' || (after.kind === 'file' && after.size === 0)) return false;
    if (!repository) return isAtTop(top, writers);
    return (
      this.#settledRepositories.has(repository) ||
      (isAtTop(repository, writers) && top !== repository)
    );
  }

  #accept({ path: filePath, before }: Change, now: Version | undefined, writers: Writer[]): void {
    if (now) this.#inForce.set(filePath, now);
    else this.#inForce.delete(filePath);
    // So that `git stash pop`, or going back to the other branch, asks nothing.
    const wasRemovedBySandbox = !now && writers.some((writer) => canWrite(writer, filePath));
    if (wasRemovedBySandbox && !filePath.endsWith('.sample'))
      this.#held.approve(this.#root, filePath, before);
  }
}

export function isAtTop(top: string, writers: Writer[]): boolean {
  return writers.some(({ workFolders }) => workFolders.includes(path.dirname(top)));
}

function canWrite({ locks, writable, repository }: Writer, filePath: string): boolean {
  const nearest = pathAndParents(filePath).find(
    (each) => locks.has(each) || writable.includes(each),
  );
  return nearest ? !locks.has(nearest) : repository !== undefined && isInside(repository, filePath);
}

function contentKey(entry: DiskEntry): string {
  return entry.kind === 'file' ? entry.sha256 : approvalKey('', entry);
}

async function readVersion(filePath: string, { stats }: GuardedFile): Promise<DiskEntry> {
  return Promise.try(readEntry, filePath, stats).catch(() =>
    statOf(filePath) ? unsaved(stats, 'it cannot be read') : absent,
  );
}
