import { runProgram } from '../run-program.ts';

export async function build(): Promise<void> {
  await runProgram('vite', ['build', '--logLevel', 'warn']);
}
