import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { Command } from 'commander';
import type { JobSummary } from '../contract/control/commands.ts';
import type { Control } from '../contract/control/control.ts';
import { visibleText } from '../contract/wording.ts';
import { withControl } from '../host/with-control.ts';
import { findStateFolder } from '../ipc/state-folder.ts';
import { errorCode } from '../platform/errors.ts';
import { clipAround } from '../platform/strings.ts';
import { print, printJson, printTable } from './print.ts';
import { useControl } from './use-control.ts';

const followWaitMs = 500;
const pauseMs = 50;

export function addJobsCommands(program: Command): void {
  const jobs = program.command('jobs').description('list, follow and kill jobs');
  jobs
    .command('list', { isDefault: true })
    .description('show jobs, newest first')
    .option('--json', 'print JSON')
    .action(list);
  jobs
    .command('log <id>')
    .description("print a job's output")
    .option('-f, --follow', 'go on until the job ends')
    .action(log);
  jobs.command('kill <id>').description('end a job and all that it started').action(kill);
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const jobs = await useControl((control) => control('listJobs', {}));
  if (json) return printJson(jobs);
  if (jobs.length === 0) return print('There are no jobs. Agents start them with job_start.');
  printTable(
    jobs.map((job) => [
      job.id,
      stateOf(job),
      job.client,
      clipAround(job.name || job.command, 0, 60),
      job.cwd,
    ]),
  );
}

function stateOf({ running, killedBy, exitCode }: JobSummary): string {
  if (running) return 'running';
  return killedBy ? `killed by ${killedBy}` : `exited with ${exitCode}`;
}

async function log(id: string, { follow }: { follow?: boolean }): Promise<void> {
  // As in `deckhand jobs log ID | head`.
  process.stdout.once('error', () => process.exit());
  let cursor = 0;
  // With no host, each turn holds the state folder's lock, so it is kept short.
  async function turn(control: Control): Promise<'more' | 'done'> {
    for (const end = performance.now() + followWaitMs; performance.now() < end;) {
      const output = await control('readJobOutput', {
        id,
        cursor,
        fromStart: true,
        waitMs: follow ? followWaitMs : 0,
      });
      if (output.skipped) console.error('Older output was rotated out.');
      cursor = output.cursor;
      if (!process.stdout.write(plainText(output.text))) await once(process.stdout, 'drain');
      if (!output.running || (!follow && output.text === '')) return 'done';
    }
    return 'more';
  }
  const outliveHost = (error: unknown): 'more' => {
    if (errorCode(error) === 'unavailable') return 'more';
    throw error;
  };
  while ((await withControl(findStateFolder(), turn).catch(outliveHost)) === 'more')
    await delay(pauseMs);
}

/** A job's output must not steer the person's terminal. */
function plainText(text: string): string {
  const lines = stripVTControlCharacters(text).replaceAll(/\r+\n?/g, '\n');
  return lines.replaceAll(/[^\P{Cc}\n\t]/gu, visibleText);
}

async function kill(id: string): Promise<void> {
  const job = await useControl(async (control) => {
    await control('killJob', { id });
    return (await control('listJobs', {})).find((each) => each.id === id);
  });
  if (job) print(`${id}: ${stateOf(job)}.`);
}
