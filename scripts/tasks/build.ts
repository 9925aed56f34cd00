import { runProgram } from '../run-program.ts';

export async function build(): Promise<void> {
  for (const part of ['.', 'preload', 'renderer']) {
    await runProgram('vite', ['build', part, '--logLevel', 'warn']);
  }
}
