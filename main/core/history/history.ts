import type { ControlInput, ControlOutput } from '../../contract/control/control.ts';
import type {
  ChangeList,
  EntryDetail,
  HistoryEntry,
  HistoryPage,
  SessionSummary,
  UndoResult,
} from '../../contract/control/history.ts';
import { TimeSlice } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import { displayPath } from '../../platform/paths.ts';
import type { Secrets } from '../access/secrets.ts';
import type { Jobs } from '../exec/jobs/jobs.ts';
import type { RowStore } from '../files/batches/row-store.ts';
import type { CallLog } from '../mounts/call-log.ts';
import type { CommandRecorder } from '../recording/command-recorder.ts';
import { fileDiff, type LoadBytes } from '../text/file-diff.ts';
import { gitPatch } from '../text/git-patch.ts';
import { plainOutput } from '../text/plain-output.ts';
import { isFolderChange, listedChanges, netChanges } from '../timeline/change-store.ts';
import type { StoredEntry } from '../timeline/entry.ts';
import { describeEntry, describeRows, kindOfChange, notesOn } from './describe-entry.ts';
import { findEntries, type EntryQuery } from './find-entries.ts';
import { findEntry, selectChanges } from './select-changes.ts';
import { recordPresent, undoByUser, type UndoDependencies } from './undo-by-user.ts';

const defaultPageSize = 100;
const maxSessions = 5;
const entriesForFilters = 5000;

interface HistoryDependencies extends UndoDependencies {
  rows: RowStore;
  secrets: Secrets;
  calls: CallLog;
  commands: CommandRecorder;
  jobs: Jobs;
}

/** The user's view of the timeline, whoever made an entry and whether or not its root is approved. */
export class History {
  readonly #deps: HistoryDependencies;

  constructor(deps: HistoryDependencies) {
    this.#deps = deps;
  }

  async list(query: EntryQuery): Promise<HistoryPage> {
    const { limit = defaultPageSize, before } = query;
    if (before === undefined) await this.#catchUp();
    const ids = await findEntries(this.#deps.database, query, limit + 1);
    return {
      entries: await this.byIds(ids.slice(0, limit)),
      next: ids.length > limit ? (ids[limit - 1] ?? null) : null,
    };
  }

  async byIds(ids: number[]): Promise<HistoryEntry[]> {
    const { database, timeline } = this.#deps;
    const described: HistoryEntry[] = [];
    const timeSlice = new TimeSlice();
    for (const id of ids) {
      const entry = timeline.entries.byId(id);
      if (entry) described.push(describeEntry(database, entry));
      await timeSlice.yieldIfDue();
    }
    return described;
  }

  async detail(ref: string): Promise<EntryDetail> {
    const { database, rows, commands, jobs } = this.#deps;
    const entry = await this.#find(ref);
    const { jobId, output } = entry.facts;
    const tail =
      (jobId ? jobs.find(jobId)?.outputTail() : commands.outputSoFar(entry.ref)) ?? output;
    return {
      ...describeEntry(database, entry),
      rows: describeRows(rows, entry),
      rowsTotal: rows.count(entry.id, {}),
      output: tail === undefined ? null : plainOutput(tail),
      notes: notesOn(entry),
    };
  }

  filters(): ControlOutput<'listHistoryFilters'> {
    const { database } = this.#deps;
    const distinct = (sql: string): string[] => database.sql<string>(sql).pluck().all();
    return {
      projects: distinct('SELECT DISTINCT project FROM entries WHERE is_changing ORDER BY 1'),
      clients: distinct(
        `SELECT DISTINCT facts ->> 'client' FROM
           (SELECT facts FROM entries WHERE is_changing ORDER BY id DESC LIMIT ${entriesForFilters}) ORDER BY 1`,
      ),
    };
  }

  sessions(): SessionSummary[] {
    const refs = this.#deps.database
      .sql<string>(
        `SELECT ref, max(id) AS newest FROM (SELECT * FROM entries WHERE is_changing ORDER BY id DESC LIMIT 500)
         WHERE session IS NOT NULL AND content_bytes IS NOT NULL GROUP BY session ORDER BY newest DESC LIMIT ${maxSessions}`,
      )
      .pluck()
      .all();
    return refs.map((ref) => this.session(ref));
  }

  session(ref: string): SessionSummary {
    const { project, session, facts, createdAt } = findEntry(this.#deps.timeline, ref);
    const totals = this.#deps.database
      .sql<Pick<SessionSummary, 'startedAt' | 'lastAt' | 'entries'>>(
        `SELECT coalesce(min(created_at), @createdAt) AS startedAt, coalesce(max(created_at), @createdAt) AS lastAt, count(*) AS entries
         FROM entries WHERE session = @session AND is_changing`,
      )
      .get({ session, createdAt });
    return {
      ref,
      project,
      client: facts.client,
      startedAt: createdAt,
      lastAt: createdAt,
      entries: 0,
      ...totals,
    };
  }

  async changes(query: ControlInput<'listChanges'>): Promise<ChangeList> {
    const { timeline, secrets } = this.#deps;
    const { project, id } = await this.#find(query.ref);
    if (query.scope === 'since') await recordPresent(this.#deps, project, id);
    const { entries, changes } = await selectChanges(timeline, query);
    const listed = listedChanges(netChanges(changes), query.withFolders);
    return {
      project,
      total: listed.length,
      hasDiffs: entries.every((entry) => entry.hasContent || !entry.isChanging),
      changes: listed.slice(0, query.limit).map(({ before, after, ...change }) => ({
        path: displayPath(project, change.path),
        realPath: change.path,
        kind: kindOfChange(before, after),
        isFolder: isFolderChange({ before, after }),
        isIgnored: change.isIgnored ?? false,
        isSecret: secrets.isSecret(change.path, project),
        stepId: change.stepId ?? null,
        operation: change.operation ?? null,
        range: [change.id, change.lastId],
      })),
    };
  }

  diff({ path: name, range, git }: ControlInput<'getFileDiff'>): string {
    const { changes, content, entries } = this.#deps.timeline;
    const [first, last] = range.map((id) => changes.byId(id));
    if (!first || !last || !entries.byId(first.entry)?.hasContent)
      throw new Failure('expired', `The old and new content of ${name} is no longer kept.`);
    const isSaved = first.before.kind !== 'unsaved' && last.after.kind !== 'unsaved';
    const load: LoadBytes = (file) => content.read(file.sha256);
    if (git) return isSaved ? gitPatch(name, first.before, last.after, load) : '';
    return fileDiff(name, first.before, last.after, load);
  }

  async undo(request: ControlInput<'undo'>): Promise<UndoResult> {
    await this.#find(request.ref);
    return undoByUser(this.#deps, request);
  }

  async release(ref: string): Promise<void> {
    const entry = await this.#find(ref);
    if (entry.status === 'applying') throw new Failure('locked', `${ref} is still being applied.`);
    this.#deps.rows.release(entry.id);
  }

  async #find(ref: string): Promise<StoredEntry> {
    await this.#deps.batches.flush();
    this.#deps.commands.saveFinished();
    return findEntry(this.#deps.timeline, ref);
  }

  async #catchUp(): Promise<void> {
    await this.#deps.batches.flush();
    this.#deps.commands.saveFinished();
    this.#deps.calls.flush();
    await this.#deps.recorder.flushQuiet();
  }
}
