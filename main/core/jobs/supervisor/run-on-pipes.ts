import { readOutput, type Sink } from '../../process/read-output.ts';
import { RotatingLog } from '../../process/rotating-log.ts';
import { startProgram } from '../../process/start-program.ts';
import type { JobFiles } from '../job-files.ts';
import type { Assignment } from '../protocol.ts';
import type { Running } from './running.ts';

export async function runOnPipes(
  { program, mark }: Assignment,
  files: JobFiles,
  onOutput: () => void,
): Promise<Running> {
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
    tree: tree as Running['tree'],
    logs,
    exitCode: exited.then(({ code }) => code),
    drained,
  };
}
