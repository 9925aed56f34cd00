import { execa } from 'execa';
import type { Launch } from './session.ts';
import type { Bench } from './workload.ts';

/** Runs a program until the workload ends, and gives its pid. */
export function runInBackground({ cleanUp }: Bench, { command, args, env }: Launch): number {
  const program = execa(command, args, { env, extendEnv: false, reject: false, stdio: 'ignore' });
  cleanUp.defer(async () => {
    program.kill();
    await program;
  });
  if (program.pid === undefined) throw new Error(`${command} did not start.`);
  return program.pid;
}
