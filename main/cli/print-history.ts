import type { CommandRecord } from '../contract/control/commands.ts';
import type { BatchDetail, HistoryEntry, UndoConflict } from '../contract/control/history.ts';
import { clipAround } from '../platform/strings.ts';
import { print, printDiff, printTable } from './print.ts';

export type TimelineItem = { at: number } & (
  ({ kind: 'batch' } & HistoryEntry) | ({ kind: 'command' } & CommandRecord)
);

const subjectChars = 100;

export function printTimeline(items: TimelineItem[]): void {
  const rows = items.map((item) => {
    const [ref, status, subject] =
      item.kind === 'batch'
        ? [item.ref, statusOf(item), pathsOf(item)]
        : [
            item.jobId ?? item.tool,
            item.exitCode === null ? 'running' : `exit ${item.exitCode}`,
            `$ ${item.command}`,
          ];
    return [localTime(item.at), ref, item.client, status, clipAround(subject, 0, subjectChars)];
  });
  printTable(rows);
}

export function printBatch(batch: BatchDetail, diffs: string[]): void {
  const { ref, counts, rows, rowsTotal, changes } = batch;
  const facts = {
    Batch: `${ref}, ${statusOf(batch)}`,
    Time: localTime(batch.createdAt),
    Client: `${batch.client}, with ${batch.tool}`,
    Root: batch.root,
    Key: batch.key,
    Steps: `${counts.done} of ${counts.steps} done, ${counts.failed} failed, ${counts.unknown} unknown`,
    Error: batch.error,
    'Undone by': batch.undoneBy,
    Undo: batch.whyNoUndo ?? `deckhand undo ${ref}`,
  };
  printTable(Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : [])));

  printSection(
    'Steps',
    rows.map((row) => [row.stepId, row.operation, row.state, row.path ?? '', row.error ?? '']),
  );
  if (rowsTotal > rows.length) print(`  and ${rowsTotal - rows.length} more rows`);
  printSection(
    'Check these',
    rows.flatMap(({ advice }) => (advice ? [[advice]] : [])),
  );
  printSection(
    batch.status === 'rolled_back' ? 'Files, all put back' : 'Files',
    changes.map(({ kind, path, isFolder }) => [kind, isFolder ? `${path}/` : path]),
  );
  if (diffs.length > 0) printDiff(`\n${diffs.join('')}`);
}

export function printConflicts(ref: string, conflicts: UndoConflict[]): void {
  print(`Nothing was undone, because these are no longer as ${ref} left them:`);
  for (const { path, since, by } of conflicts) {
    const author = by
      ? `by ${by.client} in the batch ${by.ref}`
      : 'outside Deckhand, or by a command';
    print(`  ${path} was ${since} ${author}`);
  }
  if (conflicts.every(({ by }) => by)) print('Undo those batches first, newest first.');
  else print(`To take it back by hand, see: deckhand history ${ref} --diff`);
}

function printSection(title: string, rows: string[][]): void {
  if (rows.length === 0) return;
  print('');
  print(title);
  printTable(rows.map((row) => ['', ...row]));
}

function statusOf({ status, counts, replays, isReleased }: HistoryEntry): string {
  const remarks = [
    counts.unknown > 0 && `${counts.unknown} UNKNOWN`,
    replays > 0 && `replayed ${replays}×`,
    isReleased && 'released',
  ];
  return [status, ...remarks].filter(Boolean).join(', ');
}

function pathsOf({ paths, counts }: HistoryEntry): string {
  const more = counts.changes - paths.length;
  return paths.join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** Swedish dates are ISO dates, here in the person's own time zone. */
function localTime(at: number): string {
  return new Date(at).toLocaleString('sv-SE');
}
