import { hash } from 'node:crypto';
import path from 'node:path';
import type { Scope } from '../../../contract/access.ts';
import { Failure } from '../../../platform/errors.ts';
import { displayPath, isInside, pathAndParents } from '../../../platform/paths.ts';
import type { Access } from '../../access/access.ts';
import type { Question, Requests } from '../../access/requests.ts';
import { serializeEntry, type Change, type DiskEntry } from '../../disk/entry.ts';
import type { BatchRunner } from '../../files/batches/batch-runner.ts';
import { batchFailure, type StepContext, type StepResult } from '../../files/batches/batch.ts';
import type { Database } from '../../store/database.ts';
import { fileDiff } from '../../text/file-diff.ts';

const maxDiffChars = 100_000;

/** Whose sandbox was running when a file was held. */
export interface Holder {
  scope: Scope;
  client: string;
  session: string;
  command: string;
}

interface HeldRow {
  path: string;
  root: string;
  holder: string;
  before: string;
  after: string;
  diff: string;
}

interface HeldFilesDependencies {
  database: Database;
  requests: Requests;
  access: Access;
  batches: BatchRunner;
}

/** Changes to self-running files that wait for the user, and the versions that they have approved. */
export class HeldFiles {
  readonly #deps: HeldFilesDependencies;

  constructor(deps: HeldFilesDependencies) {
    this.#deps = deps;
  }

  /** Before the change is put back, so that it cannot be lost. `askAll` then tells the user. */
  add(root: string, holder: Holder, changes: Change[]): void {
    const { database } = this.#deps;
    const insert = database.sql('REPLACE INTO held_files VALUES (?, ?, ?, ?, ?, ?, ?)');
    database.transaction(() => {
      for (const { path: filePath, before, after } of changes) {
        const diff = fileDiff(
          displayPath(root, filePath),
          before,
          after,
          ({ bytes }) => bytes ?? Buffer.alloc(0),
          maxDiffChars,
        );
        const bytes = after.kind === 'file' ? after.bytes : null;
        insert.run(
          filePath,
          root,
          JSON.stringify(holder),
          serializeEntry(before),
          serializeEntry(after),
          bytes,
          diff,
        );
      }
    });
  }

  /** Keeps one request open for each project that has held files. */
  askAll(): void {
    const { requests } = this.#deps;
    for (const rows of this.#groups()) requests.raise(this.#question(rows), { lasting: true });
    requests.closeSettled();
  }

  /** The held paths that a command of this scope, in this folder, could record as reverted. */
  pathsFor(scope: Scope, cwd: string): string[] {
    return this.#groupsFor(scope, cwd).flatMap((rows) => rows.map((row) => row.path));
  }

  /** Waits a while for the user's answer. Returns what to tell the agent if there is none. */
  async waitForAnswer(
    scope: Scope,
    cwd: string,
    signal?: AbortSignal,
  ): Promise<string | undefined> {
    const [rows] = this.#groupsFor(scope, cwd);
    if (rows) await this.#deps.requests.ask(this.#question(rows), signal);
    return this.describe(scope, cwd);
  }

  describe(scope: Scope, cwd: string): string | undefined {
    const [rows] = this.#groupsFor(scope, cwd);
    if (!rows) return undefined;
    const { requests } = this.#deps;
    const id = requests.raise(this.#question(rows), { lasting: true });
    const names = rows.slice(0, 5).map((row) => displayPath(row.root, row.path));
    return `Git, an editor or an agent would run ${names.join(', ')}${rows.length > 5 ? ' and more' : ''} unasked, so the change is held and the earlier state is back. Sandboxed commands wait for the answer. ${requests.advice(id, 'go on')}`;
  }

  isApproved(root: string, filePath: string, version: DiskEntry): boolean {
    const find = this.#deps.database.sql('SELECT 1 FROM approved_files WHERE root = ? AND key = ?');
    return find.get(root, approvalKey(displayPath(root, filePath), version)) !== undefined;
  }

  /** Whether this version has been in force before, in whichever root. */
  wasAccepted(filePath: string, version: DiskEntry): boolean {
    return pathAndParents(filePath).some((root) => this.isApproved(root, filePath, version));
  }

  approve(root: string, filePath: string, version: DiskEntry): void {
    const { database } = this.#deps;
    const insert = database.sql('REPLACE INTO approved_files VALUES (?, ?)');
    database.transactionWithoutSync(() =>
      insert.run(root, approvalKey(displayPath(root, filePath), version)),
    );
  }

  #groups(): HeldRow[][] {
    const rows = this.#deps.database
      .sql<HeldRow>('SELECT path, root, holder, before, after, diff FROM held_files ORDER BY 1')
      .all();
    return [...Map.groupBy(rows, (row) => `${holderOf(row).scope}\0${row.root}`).values()];
  }

  #groupsFor(scope: Scope, cwd: string): HeldRow[][] {
    const concerns = (row: HeldRow): boolean =>
      holderOf(row).scope === scope || isInside(cwd, row.path) || isInside(scope, row.path);
    return this.#groups().filter((rows) => rows.some(concerns));
  }

  #question(rows: HeldRow[]): Question {
    const [first] = rows as [HeldRow];
    const [{ root }, holder] = [first, holderOf(first)];
    const { scope, client, command } = holder;
    const files = rows.map((row) => ({ path: displayPath(root, row.path), diff: row.diff }));
    const isUnseen = ({ diff, after }: HeldRow): boolean =>
      diff.length >= maxDiffChars / 2 || after.includes('"unsaved"');
    return {
      key: keyOf(rows),
      details: { kind: 'held', folder: root, files, client, scope, purpose: `run: ${command}` },
      plan: () => ({
        effects: [
          'The changes are made. Git, your editor or an agent may then run them, outside the sandbox.',
        ],
        warnings: rows.filter(isUnseen).map((row) => `${row.path} is too large to be shown whole.`),
        apply: () => this.#apply(root, holder, rows),
      }),
      refuse: () => this.#drop(rows),
      isSettled: () => !this.#groups().some((each) => keyOf(each) === keyOf(rows)),
    };
  }

  /** As a batch of the agent's session, so that undoing the session takes it back too. */
  async #apply(root: string, { session, client }: Holder, rows: HeldRow[]): Promise<void> {
    const { database, access, batches } = this.#deps;
    const bytesOf = database
      .sql<Buffer | null>('SELECT bytes FROM held_files WHERE path = ?')
      .pluck();
    const changes = rows.map(({ path: filePath, before, after }): Change => {
      const [version, bytes] = [JSON.parse(after) as DiskEntry, bytesOf.get(filePath)];
      return {
        path: filePath,
        before: JSON.parse(before) as DiskEntry,
        after: bytes ? ({ ...version, bytes } as DiskEntry) : version,
      };
    });
    const step = {
      id: 's1',
      operation: 'allow',
      isChanging: true,
      claims: rows.map((row) => row.path),
    };
    const outcome = await batches.run({
      tool: 'held files',
      guard: access.userGuard(root, { id: session, client }),
      steps: [{ ...step, run: (context) => draftChanges(changes, context) }],
      source: null,
      isRefusalKept: false,
      signal: new AbortController().signal,
    });
    const failure = batchFailure(outcome);
    if (failure) throw new Failure(failure.code, failure.message.replace('Step s1: ', ''));
    // Both, so that going back and forth between two branches asks once.
    for (const { path: filePath, before, after } of changes)
      for (const version of [before, after]) this.approve(root, filePath, version);
    this.#drop(rows);
  }

  #drop(rows: HeldRow[]): void {
    const { database } = this.#deps;
    const remove = database.sql('DELETE FROM held_files WHERE path = ? AND after = ?');
    database.transaction(() => rows.forEach((row) => remove.run(row.path, row.after)));
    this.askAll();
  }
}

/** What makes two versions of a file the same to whatever runs it. */
export function approvalKey(name: string, version: DiskEntry): string {
  const content =
    version.kind === 'file' ? [version.sha256, ((version.mode ?? 0) & 0o100) !== 0] : version;
  return JSON.stringify([name, content]);
}

async function draftChanges(changes: Change[], { draft }: StepContext): Promise<StepResult> {
  for (const { path: filePath, after } of changes) {
    if (after.kind === 'unsaved') continue;
    for (const folder of after.kind === 'absent'
      ? []
      : [...pathAndParents(path.dirname(filePath))].toReversed())
      if (!['folder', 'repository'].includes((await draft.lightEntry(folder)).kind))
        draft.set(folder, { kind: 'folder' });
    await draft.removeAll(filePath);
    draft.set(filePath, after);
  }
  return { rows: changes.map((change) => ({ path: draft.guard.display(change.path) })) };
}

function holderOf(row: HeldRow): Holder {
  return JSON.parse(row.holder) as Holder;
}

function keyOf(rows: HeldRow[]): string {
  return `held ${hash('sha256', JSON.stringify(rows.map((row) => [row.path, row.after])))}`;
}
