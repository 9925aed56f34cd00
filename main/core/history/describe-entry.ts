import type { FileChange, HistoryEntry, HistoryRow } from '../../contract/control/history.ts';
import { displayPath } from '../../platform/paths.ts';
import { clipAround } from '../../platform/strings.ts';
import type { DiskEntry } from '../disk/entry.ts';
import { rowStates, type BatchFacts, type Row } from '../files/batches/batch.ts';
import type { RowStore } from '../files/batches/row-store.ts';
import type { Database } from '../store/database.ts';
import type { EntryFacts, StoredEntry } from '../timeline/entry.ts';

const pathsShown = 3;
const maxRows = 1000;
const summaryChars = 300;

const isFolderSql = "'folder' IN (before ->> 'kind', after ->> 'kind')";

export const entrySql = {
  // Past a thousand it is not worth telling files from their folders.
  changeCount: `SELECT count(*) AS total,
      (SELECT count(DISTINCT path) FROM (SELECT * FROM changes WHERE entry = @id LIMIT 1000) WHERE NOT ${isFolderSql}) AS files
    FROM changes WHERE entry = @id`,
  // Source files first: ignored ones and the folders that were made for them say less.
  changedPaths: `SELECT DISTINCT path FROM (SELECT * FROM changes WHERE entry = ? ORDER BY id LIMIT 50)
    ORDER BY is_ignored, ${isFolderSql}, id LIMIT ${pathsShown}`,
  rowPaths: `SELECT DISTINCT path FROM result_rows
    WHERE batch = ? AND position < 100 AND path IS NOT NULL ORDER BY position LIMIT ${pathsShown}`,
};

export function describeEntry(database: Database, entry: StoredEntry): HistoryEntry {
  const { id, ref, kind, createdAt, project, session, isChanging, replays, undoneBy } = entry;
  const facts = entry.facts as EntryFacts & Partial<Omit<BatchFacts, keyof EntryFacts>>;
  const { client, tool, root, steps = 0, done = 0, failed = 0, unknown = 0 } = facts;
  const { total = 0, files = 0 } =
    database.sql<{ total: number; files: number }>(entrySql.changeCount).get({ id }) ?? {};
  const paths = database
    .sql<{ path: string }>(total > 0 ? entrySql.changedPaths : entrySql.rowPaths)
    .all(id)
    .map(({ path }) => displayPath(project, path));
  const whyNoUndo = whyNotUndoable(entry, total);
  return {
    id,
    ref,
    kind,
    createdAt,
    project,
    session,
    client,
    tool,
    root,
    key: entry.key ?? null,
    status: undoneBy ? 'undone' : entry.status,
    isChanging,
    isReleased: kind === 'batch' && !entry.hasRows && entry.status !== 'applying',
    undoneBy,
    replays,
    counts: { steps, done, failed, unknown, changes: total > 1000 ? total : files || total },
    elapsedMs: facts.elapsedMs ?? null,
    paths,
    error: facts.failure?.error ?? null,
    canUndo: whyNoUndo === null,
    whyNoUndo,
    command: facts.command ?? facts.subject ?? null,
    jobId: facts.jobId ?? null,
    exitCode: facts.exitCode ?? null,
  };
}

function whyNotUndoable(
  { status, hasContent, undoneBy, facts }: StoredEntry,
  changes: number,
): string | null {
  if (facts.jobId) return 'What a job changes is recorded as outside changes.';
  if (status === 'applying' || status === 'running') return 'It has not ended yet.';
  if (undoneBy) return 'It is undone already.';
  if (changes === 0 || status === 'rolled_back') return 'It changed nothing.';
  return hasContent ? null : 'Its old content is no longer kept.';
}

export function notesOn({ facts, project }: StoredEntry): string[] {
  const {
    headMoved,
    isUncertain,
    jobs,
    notSaved,
    notRecorded,
    hosts = {},
    held,
    isUnsandboxed,
  } = facts;
  const hostsThat = (gotThrough: boolean): string =>
    Object.keys(hosts)
      .filter((host) => hosts[host] === gotThrough)
      .join(', ');
  const named = notSaved?.map((each) => displayPath(project, each));
  return [
    headMoved && `HEAD moved from ${headMoved.from} to ${headMoved.to}. Undo never moves it back.`,
    isUncertain && 'Some of these changes may be the work of another command or program.',
    jobs && `These jobs were running, and may have made the changes: ${jobs.join(', ')}.`,
    named && `Changed, and not saved, so they cannot be brought back: ${named.join(', ')}`,
    notRecorded,
    isUnsandboxed && 'It ran outside the sandbox, as you allowed.',
    held && `Held for your approval: ${held.join(', ')}`,
    hostsThat(true) && `It reached ${hostsThat(true)}.`,
    hostsThat(false) && `It was kept from reaching ${hostsThat(false)}.`,
  ].filter((each): each is string => Boolean(each));
}

/** A batch's rows, those that need a look first. */
export function describeRows(rowStore: RowStore, entry: StoredEntry): HistoryRow[] {
  const rest = rowStates.filter((state) => state !== 'unknown' && state !== 'failed');
  const rows: HistoryRow[] = [];
  for (const states of [['unknown'], ['failed'], rest]) {
    for (const row of rowStore.read(entry.id, { states }, 0, maxRows - rows.length))
      rows.push(describeRow(row, entry));
  }
  return rows;
}

function describeRow(row: Row, { hasContent }: StoredEntry): HistoryRow {
  const { step_id: stepId, operation, state, path = null, error, ...fields } = row;
  const means = hasContent ? "this batch's diff" : 'your version control';
  const advice = `Deckhand could not put ${path} back, and will not try again. It may hold the old content, the batch's or another program's: open it and compare it with ${means}.`;
  return {
    stepId,
    operation,
    state,
    path,
    error: typeof error === 'string' ? error : null,
    advice: state === 'unknown' ? advice : null,
    summary:
      Object.keys(fields).length > 0 ? clipAround(JSON.stringify(fields), 0, summaryChars) : '',
  };
}

export function kindOfChange(before: DiskEntry, after: DiskEntry): FileChange['kind'] {
  if (before.kind === 'absent') return 'created';
  return after.kind === 'absent' ? 'deleted' : 'changed';
}
