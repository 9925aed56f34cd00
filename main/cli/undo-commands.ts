import { once } from 'node:events';
import path from 'node:path';
import type { Command } from 'commander';
import type { Control } from '../contract/control/control.ts';
import type { Selection, UndoResult } from '../contract/control/history.ts';
import { visibleText } from '../contract/wording.ts';
import { expandHome } from '../platform/home-path.ts';
import { isInside, realPathOf } from '../platform/paths.ts';
import { requireYes } from './confirm.ts';
import { printUndoResult } from './print-undo.ts';
import { printDiff, printJson } from './print.ts';
import { useControl } from './use-control.ts';

/** `--session` and `--since` are flags, so that the ref may come before or after them. */
interface SelectionOptions {
  session?: boolean;
  since?: boolean;
  path?: string[];
}

interface UndoOptions extends SelectionOptions {
  force?: boolean;
  skipConflicts?: boolean;
  yes?: boolean;
  json?: boolean;
}

const pathOption = [
  '--path <path>',
  'only this file or folder; may be repeated',
  (value: string, earlier: string[] = []): string[] => [...earlier, value],
] as const;

export function addUndoCommands(program: Command): void {
  program
    .command('undo <ref>')
    .description('take back one entry, and keep later edits to other lines')
    .option('--session', "take back all that the entry's session did")
    .option(...pathOption)
    .option('--skip-conflicts', 'leave the files that conflict, and undo the rest')
    .option('--force', 'overwrite later edits that conflict')
    .option('--json', 'print JSON')
    .action(undo);
  program
    .command('rewind <ref>')
    .description('put the project as it was just before an entry, whoever changed it since')
    .option(...pathOption)
    .option('-y, --yes', 'do not ask')
    .option('--force', 'also overwrite files that are too large to be saved first')
    .option('--json', 'print JSON')
    .action(rewind);
  program
    .command('diff <ref>')
    .description('print what an entry changed, as a patch that `git apply` takes')
    .option('--session', "the net change of the entry's session")
    .option('--since', 'all that has changed in the project since just before the entry')
    .option(...pathOption)
    .action((ref: string, options: SelectionOptions) =>
      useControl((control) => diff(control, ref, options)),
    );
}

/** A relative path starts at the current folder if that is in the project, and else at the project. */
async function select(
  control: Control,
  ref: string,
  options: SelectionOptions,
): Promise<Selection> {
  if (options.session && options.since) throw new Error('Give --session or --since, not both.');
  const scope = options.session ? 'session' : options.since ? 'since' : 'entry';
  if (!options.path) return { ref, scope };
  const { project } = await control('getEntry', { ref });
  const base = isInside(project, realPathOf('.')) ? realPathOf('.') : project;
  const paths = options.path.map((each) => path.resolve(base, expandHome(each)));
  return {
    ref,
    scope,
    paths: paths.map((each) => path.join(realPathOf(path.dirname(each)), path.basename(each))),
  };
}

async function undo(ref: string, options: UndoOptions): Promise<void> {
  const { force, skipConflicts, json } = options;
  const onConflict = force ? 'force' : skipConflicts ? 'skip' : 'stop';
  const result = await useControl(async (control) =>
    control('undo', { ...(await select(control, ref, options)), onConflict }),
  );
  if (!result.isUndone) process.exitCode = 1;
  if (json) printJson(result);
  else printUndoResult(result, false);
}

async function rewind(ref: string, options: UndoOptions): Promise<void> {
  const run = (isPreview: boolean): Promise<UndoResult> =>
    useControl(async (control) => {
      const selection = await select(control, ref, { ...options, since: true });
      const onConflict = options.force ? 'force' : 'stop';
      return control('undo', { ...selection, onConflict, isPreview });
    });
  if (!options.yes) {
    const preview = await run(true);
    if (!options.json) printUndoResult(preview, true);
    await requireYes('Rewind?', false);
  }
  const result = await run(false);
  if (options.json) printJson(result);
  else printUndoResult(result, false);
}

async function diff(control: Control, ref: string, options: SelectionOptions): Promise<void> {
  // As in `deckhand diff REF | head`.
  process.stdout.once('error', () => process.exit());
  const { changes } = await control('listChanges', await select(control, ref, options));
  for (const { path: name, range, isSecret, isFolder } of changes) {
    if (isFolder) continue;
    // A patch is made to be passed on.
    const isLeftOut = (isSecret && !options.path) || path.isAbsolute(name);
    if (isLeftOut) {
      const why = isSecret
        ? 'may hold secrets; name it with --path to see it'
        : 'lies outside the project';
      console.error(visibleText(`Left out: ${name} ${why}.`));
      continue;
    }
    const patch = Buffer.from(
      await control('getFileDiff', { path: name, range, git: true }),
      'latin1',
    );
    if (!process.stdout.isTTY) {
      if (!process.stdout.write(patch)) await once(process.stdout, 'drain');
    } else if (patch.length > 0) printDiff(patch.toString());
  }
}
