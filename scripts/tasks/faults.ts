import { mkdtempDisposable, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runProgram } from '../run-program.ts';
import { TaskError } from '../task-error.ts';
import { build } from './build.ts';

interface Finding {
  fault: string;
  figures: Record<string, number | string>;
}

/** Runs the fault suite at its full size, and prints its figures. Filters go to vitest. */
export async function faults([seed = '1', ...filters]: string[]): Promise<void> {
  if (!/^\d{1,9}$/.test(seed)) throw new TaskError(`Expected a number as the seed; got "${seed}".`);
  await build();
  await using scratch = await mkdtempDisposable(join(tmpdir(), 'deckhand-faults-'));
  const file = join(scratch.path, 'figures');
  await writeFile(file, '');
  const options = ['--testTimeout=1800000', '--maxWorkers=3', '--reporter=verbose'];
  const files = filters.length > 0 ? filters.map((name) => `test/faults/${name}`) : ['test/faults'];
  try {
    await runProgram('vitest', ['run', ...options, ...files], {
      FAULTS_SEED: seed,
      FAULTS_FIGURES: file,
    });
  } finally {
    console.log(`\nFigures for the seed ${seed}`);
    for (const line of (await readFile(file, 'utf8')).split('\n').filter(Boolean)) {
      const { fault, figures } = JSON.parse(line) as Finding;
      console.log(`\n${fault}`);
      for (const [name, value] of Object.entries(figures))
        console.log(`${String(value).padStart(10)}  ${name}`);
    }
  }
}
