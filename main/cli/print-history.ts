import type { EntryDetail, FileChange, HistoryEntry } from '../contract/control/history.ts';
import { baseName, counted } from '../contract/wording.ts';
import { clipAround } from '../platform/strings.ts';
import { print, printDiff, printTable } from './print.ts';

const subjectChars = 100;

export function printTimeline(entries: HistoryEntry[], showsProject: boolean): void {
  const rows = entries.map((entry) => [
    localTime(entry.createdAt),
    entry.ref,
    ...(showsProject ? [baseName(entry.project)] : []),
    entry.kind === 'outside' ? 'outside' : entry.client,
    statusOf(entry),
    clipAround(subjectOf(entry), 0, subjectChars),
  ]);
  printTable(rows);
}

export function printEntry(entry: EntryDetail, changes: FileChange[], diffs: string[]): void {
  const { ref, kind, counts, rows, rowsTotal } = entry;
  const facts = {
    Entry: `${ref}, ${statusOf(entry)}`,
    Time: localTime(entry.createdAt),
    By: kind === 'outside' ? entry.client : `${entry.client}, with ${entry.tool}`,
    Folder: entry.root,
    What: entry.command,
    Job: entry.jobId,
    Key: entry.key,
    Steps:
      kind === 'batch' &&
      `${counts.done} of ${counts.steps} done, ${counts.failed} failed, ${counts.unknown} unknown`,
    Error: entry.error,
    'Undone by': entry.undoneBy,
    Undo: entry.whyNoUndo ?? `deckhand undo ${ref}`,
  };
  printTable(Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  for (const note of entry.notes) print(note);
  printSection(
    'Steps',
    rows.map((row) => [row.stepId, row.operation, row.state, row.path ?? '', row.error ?? '']),
  );
  if (rowsTotal > rows.length) print(`  and ${rowsTotal - rows.length} more rows`);
  printSection(
    'Check these',
    rows.flatMap(({ advice }) => (advice ? [[advice]] : [])),
  );
  const output = (entry.output ?? '').split(/\r?\n/).filter(Boolean);
  printSection(
    kind === 'call' ? 'Arguments' : 'The end of its output',
    output.map((line) => [line]),
  );
  printSection(
    entry.status === 'rolled_back' ? 'Files, all put back' : 'Files',
    changes.map((change) => [change.kind, change.isFolder ? `${change.path}/` : change.path]),
  );
  if (diffs.length > 0) printDiff(`\n${diffs.join('')}`);
}

function printSection(title: string, rows: string[][]): void {
  if (rows.length === 0) return;
  print('');
  print(title);
  printTable(rows.map((row) => ['', ...row]));
}

function statusOf({ status, exitCode, counts, replays, isReleased }: HistoryEntry): string {
  const hasExited = exitCode !== null && (status === 'completed' || status === 'failed');
  const remarks = [
    counts.unknown > 0 && `${counts.unknown} UNKNOWN`,
    replays > 0 && `replayed ${replays}×`,
    isReleased && 'released',
  ];
  return [hasExited ? `exit ${exitCode}` : status, ...remarks].filter(Boolean).join(', ');
}

function subjectOf({ kind, command, paths, counts }: HistoryEntry): string {
  const changed = counts.changes > 0 ? `(${counted(counts.changes, 'file')}) ` : '';
  if (command !== null) return kind === 'command' ? `${changed}$ ${command}` : changed + command;
  const shown = paths.slice(0, counts.changes || undefined);
  const more = counts.changes - shown.length;
  return shown.join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** Swedish dates are ISO dates, here in the user's own time zone. */
function localTime(at: number): string {
  return new Date(at).toLocaleString('sv-SE');
}
