import { TaskError } from './task-error.ts';
import { bench } from './tasks/bench.ts';
import { build } from './tasks/build.ts';
import { conformance } from './tasks/conformance.ts';
import { docs } from './tasks/docs.ts';
import { faults } from './tasks/faults.ts';
import { format } from './tasks/format.ts';
import { icons } from './tasks/icons.ts';
import { packageApp } from './tasks/package.ts';
import { start } from './tasks/start.ts';
import { test } from './tasks/test.ts';
import { wine } from './tasks/wine.ts';

const tasks: Record<string, (args: string[]) => Promise<void>> = {
  start,
  test,
  build,
  package: packageApp,
  bench,
  conformance,
  faults,
  format,
  icons,
  docs,
  wine,
};

// Terminals inside Electron-based editors can set this, and Electron would then start as Node.
delete process.env.ELECTRON_RUN_AS_NODE;

const [name = '', ...args] = process.argv.slice(2);
try {
  const task = tasks[name];
  if (!task)
    throw new TaskError(`Expected one of ${Object.keys(tasks).join(', ')}; got "${name}".`);
  await task(args);
} catch (error) {
  if (!(error instanceof TaskError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
