import { Option, type Command } from 'commander';
import type { Control } from '../contract/control/control.ts';
import { historyStatuses, type HistoryStatus } from '../contract/control/history.ts';
import { printBatch, printConflicts, printTimeline, type TimelineItem } from './print-history.ts';
import { print, printJson } from './print.ts';
import { useControl } from './use-control.ts';

interface HistoryOptions {
  search?: string;
  status?: HistoryStatus;
  reads?: boolean;
  limit: string;
  diff?: boolean | string;
  release?: boolean;
  json?: boolean;
}

export function addHistoryCommands(program: Command): void {
  program
    .command('history [ref]')
    .description('show what agents changed and ran, or one batch in full')
    .option('--search <text>', 'part of a path, command, client, key or ref')
    .addOption(
      new Option('--status <status>', 'only batches in this state').choices(historyStatuses),
    )
    .option('--reads', 'also show batches that only read')
    .option('--limit <count>', 'how many to show, up to 500', '30')
    .option('--diff [path]', "with a ref: show its files' diffs, or one file's")
    .option('--release', 'with a ref: drop its stored rows; it can still be undone')
    .option('--json', 'print JSON')
    .action((ref: string | undefined, options: HistoryOptions) =>
      useControl((control) => (ref ? showBatch(control, ref, options) : list(control, options))),
    );
  program
    .command('undo <ref>')
    .description('take a batch back, unless one of its files has changed since')
    .option('--json', 'print JSON')
    .action(undo);
}

async function list(control: Control, options: HistoryOptions): Promise<void> {
  const { search, status, reads: includeReads, json } = options;
  if (options.diff || options.release)
    throw new Error('--diff and --release need the ref of a batch.');
  const limit = Number(options.limit);
  const { entries, next } = await control('listHistory', { search, status, includeReads, limit });
  const commands = status ? [] : await control('listCommands', { query: search, limit: limit + 1 });
  const items: TimelineItem[] = [
    ...entries.map((entry) => ({ kind: 'batch' as const, at: entry.createdAt, ...entry })),
    ...commands.map((command) => ({ kind: 'command' as const, at: command.startedAt, ...command })),
  ];
  const shown = items.toSorted((left, right) => right.at - left.at).slice(0, limit);
  if (json) return printJson(shown);
  if (shown.length === 0)
    return print(
      search || status ? 'Nothing matches.' : 'No agent has changed or run anything yet.',
    );
  printTimeline(shown);
  if (next !== null || items.length > limit)
    print('There is more. Use --search, or a higher --limit.');
}

async function showBatch(control: Control, ref: string, options: HistoryOptions): Promise<void> {
  const { diff, release, json } = options;
  if (release) await control('releaseBatch', { ref });
  const batch = await control('getBatch', { ref });
  const files = batch.changes.filter((change) => !change.isFolder).map((change) => change.path);
  const diffs: string[] = [];
  for (const path of typeof diff === 'string' ? [diff] : diff ? files : [])
    diffs.push(await control('getFileDiff', { ref, path }));
  if (json) printJson(diff ? { ...batch, diffs } : batch);
  else printBatch(batch, diffs);
}

async function undo(ref: string, { json }: { json?: boolean }): Promise<void> {
  const result = await useControl((control) => control('undoBatch', { ref }));
  if (!result.isUndone) process.exitCode = 1;
  if (json) return printJson(result);
  if (!result.isUndone) return printConflicts(ref, result.conflicts);
  for (const path of result.restored) print(`Restored ${path}`);
  for (const path of result.removed) print(`Removed ${path}`);
  print(`${ref} is undone. To bring it back: deckhand undo ${result.ref}`);
}
