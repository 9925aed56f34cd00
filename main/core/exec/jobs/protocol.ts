import type { ProcessTree } from '../process/process-tree.ts';
import type { Program } from '../process/start-program.ts';
import type { JobExit } from './job-files.ts';

/** Sent to a new supervisor over its IPC channel, so that the environment is never on the disk. */
export interface JobSpec {
  program: Program;
  folder: string;
  mark: string;
  isTerminal: boolean;
}

export interface StartedJob {
  root: NonNullable<ProcessTree['root']>;
  /** A time at which the pid still belonged to the job, to guard against pid reuse. */
  seenAt: number;
  address: string;
}
export type StartReply = StartedJob | { failure: { code: string; message: string } };

/** From a host to a supervisor, on its socket. A supervisor may be older than its host. */
export type SupervisorCommand =
  | { input: string }
  | { columns: number; rows: number }
  | { killedBy: string; isKilledByHost?: boolean };

/** From a supervisor to its hosts. An empty one says that there is new output. */
export interface SupervisorEvent {
  ending?: JobExit;
  problem?: string | undefined;
}
