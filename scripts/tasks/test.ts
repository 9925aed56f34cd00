import { existsSync } from 'node:fs';
import { mkdtempDisposable, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { runProgram } from '../run-program.ts';
import { DESKTOP_PACKAGES, ensureDebianPackages } from '../setup/debian-packages.ts';
import { ensureElectron } from '../setup/electron.ts';
import { TaskError } from '../task-error.ts';
import { build } from './build.ts';
import { packageApp } from './package.ts';

interface Tally {
  passed: number;
  failed: number;
}

const CHECKS: Record<string, () => Promise<void>> = {
  Formatter: () => runProgram('prettier', ['--check', '.']),
  Linter: () => runProgram('oxlint', []),
  'Type checker': () => runProgram('tsc', []),
  'Type checker, window': () => runProgram('tsc', ['--project', 'renderer']),
  'Dead code': () => runProgram('knip', []),
};

const vitestReport = z.object({ numPassedTests: z.number(), numFailedTests: z.number() });

/** Runs every check and test or, given arguments for vitest, just builds and runs those tests. */
export async function test(filters: string[]): Promise<void> {
  await ensureDebianPackages(DESKTOP_PACKAGES);
  const electron = await ensureElectron();
  const everything = filters.length === 0;

  // A failed check stops nothing, so that one run shows all that is wrong. It counts as a failure.
  let failedChecks = 0;
  for (const [title, check] of everything ? Object.entries(CHECKS) : []) {
    if (!(await succeeds(title, check))) failedChecks += 1;
  }
  const built = await (everything ? succeeds('Package', packageApp) : succeeds('Build', build));
  const tests = built ? await runTests(filters, electron.env) : { passed: 0, failed: 1 };
  const failed = failedChecks + tests.failed;

  console.log(`\n${tests.passed} passed, ${failed} failed`);
  if (failed > 0) process.exitCode = 1;
}

async function runTests(filters: string[], env: NodeJS.ProcessEnv): Promise<Tally> {
  await using scratch = await mkdtempDisposable(join(tmpdir(), 'deckhand-report-'));
  const file = join(scratch.path, 'report.json');
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${file}`];
  const clean = await succeeds('Tests', () =>
    runProgram('vitest', ['run', ...reporters, ...filters], env),
  );
  if (!existsSync(file)) return { passed: 0, failed: 1 };

  const report = vitestReport.parse(JSON.parse(await readFile(file, 'utf8')));
  // A file that does not load, or an unhandled error, fails the run without failing any test.
  return { passed: report.numPassedTests, failed: Math.max(report.numFailedTests, clean ? 0 : 1) };
}

async function succeeds(title: string, step: () => Promise<void>): Promise<boolean> {
  console.log(`\n== ${title}`);
  try {
    await step();
    return true;
  } catch (error) {
    if (!(error instanceof TaskError)) throw error;
    console.error(`FAILED: ${title}. ${error.message}`);
    return false;
  }
}
