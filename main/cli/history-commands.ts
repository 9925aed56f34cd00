import { existsSync } from 'node:fs';
import path from 'node:path';
import { Option, type Command } from 'commander';
import type { Control } from '../contract/control/control.ts';
import {
  entryKinds,
  historyStatuses,
  type EntryKind,
  type HistoryEntry,
  type HistoryStatus,
} from '../contract/control/history.ts';
import { isTooBroad } from '../core/access/project.ts';
import { Failure } from '../platform/errors.ts';
import { absolutePath } from '../platform/home-path.ts';
import { pathAndParents, realPathOf } from '../platform/paths.ts';
import { requireYes } from './confirm.ts';
import { printEntry, printTimeline } from './print-history.ts';
import { print, printJson } from './print.ts';
import { useControl } from './use-control.ts';

interface HistoryOptions {
  search?: string;
  status?: HistoryStatus;
  kind?: EntryKind;
  failed?: boolean;
  reads?: boolean;
  all?: boolean;
  limit: string;
  diff?: boolean | string;
  release?: boolean;
  forget?: string;
  yes?: boolean;
  json?: boolean;
}

export function addHistoryCommands(program: Command): void {
  program
    .command('history [ref]')
    .description("show a project's timeline, or one entry in full")
    .option('--search <words>', 'parts of a changed path, command, client, key or ref')
    .addOption(
      new Option('--status <status>', 'only entries in this state').choices(historyStatuses),
    )
    .addOption(new Option('--kind <kind>', 'only entries of this kind').choices(entryKinds))
    .option('--failed', 'only what went wrong')
    .option('--reads', 'also reads, and changes to ignored files')
    .option('--all', 'every project, not just the current one')
    .option('--limit <count>', 'how many to show, up to 500', '30')
    .option('--diff [path]', "with a ref: show its files' diffs, or one file's")
    .option('--release', 'with a ref: drop its stored rows; it can still be undone')
    .option('--forget <folder>', "erase a project's entries, saved files and job logs")
    .option('-y, --yes', 'with --forget: do not ask')
    .option('--json', 'print JSON')
    .action((ref: string | undefined, options: HistoryOptions) => {
      if (options.forget) return forget(absolutePath(options.forget), options);
      return useControl((control) =>
        ref ? showEntry(control, ref, options) : list(control, options),
      );
    });
}

async function list(control: Control, options: HistoryOptions): Promise<void> {
  const { search, status, kind, failed: onlyFailures, reads: includeReads, json } = options;
  if (options.diff || options.release)
    throw new Error('--diff and --release need the ref of an entry.');
  const project = options.all ? undefined : await currentProject(control);
  const limit = Number(options.limit);
  const { entries, next } = await control('listHistory', {
    search,
    status,
    kind,
    onlyFailures,
    includeReads,
    project,
    limit,
  });
  if (json) return printJson(entries.map(toJson));
  if (project) print(`In ${project} (--all shows every project):`);
  if (entries.length === 0)
    return print(
      search || status || kind || onlyFailures ? 'Nothing matches.' : 'Nothing has happened yet.',
    );
  printTimeline(entries, !project);
  if (next !== null) print('There is more. Use --search, or a higher --limit.');
}

/** The repository that the command is run in or, outside one, a folder that has a timeline. */
async function currentProject(control: Control): Promise<string | undefined> {
  const { projects } = await control('listHistoryFilters', {});
  const isProject = (folder: string): boolean =>
    projects.includes(folder) || existsSync(path.join(folder, '.git'));
  const folders = [...pathAndParents(realPathOf(process.cwd()))].filter(
    (each) => !isTooBroad(each),
  );
  return folders.find((each) => projects.includes(each)) ?? folders.find(isProject);
}

/** With the further names under which scripts read the same facts. */
function toJson(entry: HistoryEntry): object {
  const { kind, createdAt, root, elapsedMs } = entry;
  const ofCommand = { startedAt: createdAt, cwd: root, durationMs: elapsedMs };
  return { at: createdAt, ...entry, ...(kind === 'command' && ofCommand) };
}

async function showEntry(control: Control, ref: string, options: HistoryOptions): Promise<void> {
  const { diff, release, json } = options;
  if (release) await control('releaseBatch', { ref });
  const { changes, hasDiffs } = await control('listChanges', {
    ref,
    scope: 'entry',
    withFolders: true,
  });
  const entry = { ...(await control('getEntry', { ref })), changes, hasDiffs };
  const shown = changes.filter((change) =>
    diff === true ? !change.isFolder : change.path === diff,
  );
  if (typeof diff === 'string' && shown.length === 0)
    throw new Failure('not_found', `${ref} did not change ${diff}.`);
  const diffs: string[] = [];
  for (const { path: name, range } of shown)
    diffs.push(await control('getFileDiff', { path: name, range }));
  if (json) printJson(diff ? { ...entry, diffs } : entry);
  else printEntry(entry, changes, diffs);
}

async function forget(folder: string, { yes, json }: HistoryOptions): Promise<void> {
  await requireYes(
    `Erase all that is recorded of ${folder}? Nothing in it can be undone afterwards.`,
    yes,
  );
  const erased = await useControl((control) => control('forgetProject', { folder }));
  if (json) printJson({ erased });
  else
    print(
      `Erased ${erased} ${erased === 1 ? 'entry' : 'entries'}, with the saved files and job logs.`,
    );
}
