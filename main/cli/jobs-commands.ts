import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { Command } from 'commander';
import type { JobSummary } from '../contract/control/jobs.ts';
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
const maxPieceChars = 16_000_000;

export function addJobsCommands(program: Command): void {
  const jobs = program.command('jobs').description('list, follow and kill jobs');
  jobs
    .command('list', { isDefault: true })
    .description('show jobs: running ones first, then the newest')
    .option('--json', 'print JSON')
    .action(list);
  jobs
    .command('log <id-or-name>')
    .description("print a job's output")
    .option('-f, --follow', 'go on until the job ends')
    .action(log);
  jobs.command('kill <id-or-name>').description('end a job and all that it started').action(kill);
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
  const outliveHost = (error: unknown): undefined => {
    if (errorCode(error) !== 'unavailable') throw error;
  };
  for (;;) {
    // With no host this holds the state folder's lock, so the reader is waited for outside it.
    const output = await withControl(findStateFolder(), (control) =>
      readPiece(control, id, cursor, follow),
    ).catch(outliveHost);
    if (output?.skipped) console.error('Older output was rotated out.');
    if (output && !process.stdout.write(plainText(output.text)))
      await once(process.stdout, 'drain');
    if (output?.isDone) return;
    cursor = output?.cursor ?? cursor;
    await delay(pauseMs);
  }
}

async function readPiece(
  control: Control,
  id: string,
  from: number,
  follow = false,
): Promise<{ text: string; cursor: number; skipped: boolean; isDone: boolean }> {
  const piece = { text: '', cursor: from, skipped: false, isDone: false };
  do {
    const waitMs = follow && piece.text === '' ? followWaitMs : 0;
    const { text, cursor, skipped, running } = await control('readJobOutput', {
      id,
      cursor: piece.cursor,
      fromStart: true,
      waitMs,
    });
    Object.assign(piece, {
      text: piece.text + text,
      cursor,
      isDone: !running || (!follow && text === ''),
    });
    piece.skipped ||= skipped;
    if (text === '') break;
  } while (!piece.isDone && piece.text.length < maxPieceChars);
  return piece;
}

/** A job's output must not steer the user's terminal. */
function plainText(text: string): string {
  const lines = stripVTControlCharacters(text).replaceAll(/\r+\n?/g, '\n');
  return lines.replaceAll(/[^\P{Cc}\n\t]/gu, visibleText);
}

async function kill(id: string): Promise<void> {
  const job = await useControl((control) => control('killJob', { id }));
  print(`${job.id}: ${stateOf(job)}.`);
}
