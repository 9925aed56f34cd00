import { execa } from 'execa';
import { repository } from './locations.ts';
import { TaskError } from './task-error.ts';

/** Runs a program from node_modules or PATH in the repository, with its output on the terminal. */
export async function runProgram(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv = {},
): Promise<void> {
  const result = await execa(program, args, {
    cwd: repository,
    env,
    preferLocal: true,
    reject: false,
    stdio: 'inherit',
  });
  if (result.failed) throw new TaskError(result.shortMessage);
}
