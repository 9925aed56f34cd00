import { runProgram } from '../run-program.ts';

export async function format(paths: string[]): Promise<void> {
  const targets = paths.length > 0 ? paths : ['.'];
  await runProgram('prettier', ['--write', '--list-different', ...targets]);
}
