import type { JobFiles } from '../jobs/job-files.ts';
import type { JobSpec } from '../jobs/protocol.ts';
import { readOutput, type Sink } from '../process/read-output.ts';
import { RotatingLog } from '../process/rotating-log.ts';
import { startProgram } from '../process/start-program.ts';
import type { RunningProgram } from './running-program.ts';

export async function runOnPipes(
  { program, mark }: JobSpec,
  files: JobFiles,
  onOutput: () => void,
): Promise<RunningProgram> {
  const combined = new RotatingLog(files.combined);
  const logs = [combined];
  const sinkFor = (file: string): Sink => {
    const own = new RotatingLog(file);
    logs.push(own);
    return (bytes) => {
      own.append(bytes);
      combined.append(bytes);
      onOutput();
    };
  };
  const { tree, exited, drained } = await readOutput(
    (...output) => startProgram(program, mark, ['ignore', ...output]),
    [sinkFor(files.stdout), sinkFor(files.stderr)],
  );
  return {
    tree: tree as RunningProgram['tree'],
    logs,
    exitCode: exited.then(({ code }) => code),
    drained,
  };
}
