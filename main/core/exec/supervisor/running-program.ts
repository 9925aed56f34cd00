import type { StartedJob } from '../jobs/protocol.ts';
import type { ProcessTree } from '../process/process-tree.ts';
import type { RotatingLog } from '../process/rotating-log.ts';

/** A job's program, on pipes or on a terminal. */
export interface RunningProgram {
  tree: ProcessTree & Pick<StartedJob, 'root'>;
  logs: RotatingLog[];
  exitCode: Promise<number>;
  /** No process can write any more, and all that was written is in the logs. */
  drained: Promise<true>;
  terminal?: { write(text: string): void; resize(columns: number, rows: number): void };
  /** Brings the files that readers see up to date. */
  flush?(): void;
}
