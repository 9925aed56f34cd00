import { z } from 'zod';
import { method, text } from './method.ts';

export const supervisorLoss = 'the loss of its supervisor';

/** Times are in milliseconds since 1970. */
export interface JobSummary {
  id: string;
  name: string | null;
  command: string;
  cwd: string;
  shell: string;
  client: string;
  pty: boolean;
  pid: number;
  running: boolean;
  /** Null while it runs, and -1 if it was killed or its supervisor died. */
  exitCode: number | null;
  /** A client's name, or a cause such as "the user", "revoked access" or `supervisorLoss`. */
  killedBy: string | null;
  /** Those of a sandboxed job that can be reached at `localhost`. */
  ports: number[];
  startedAt: number;
  endedAt: number | null;
}

export interface JobOutput {
  /** As the program wrote it, escape codes included. Without a PTY, lines end in a bare LF. */
  text: string;
  cursor: number;
  /** Output between the given cursor and `text` was left out. */
  skipped: boolean;
  /** When false, nothing follows `text`. */
  running: boolean;
}

const terminalSide = z.int().min(2).max(1000);

export const jobMethods = {
  /** Running ones first, then newest first. */
  listJobs: method({})<JobSummary[]>(),
  /** At most 256 KiB. A reader that is further behind gets the newest, unless `fromStart`. */
  readJobOutput: method({
    id: text,
    cursor: z.int().min(0).optional(),
    fromStart: z.boolean().optional(),
    /** With nothing new, waits this long for more. */
    waitMs: z.int().min(0).max(30_000).optional(),
  })<JobOutput>(),
  sendJobInput: method({ id: text, text })(),
  resizeJob: method({ id: text, columns: terminalSide, rows: terminalSide })(),
  killJob: method({ id: text })<JobSummary>(),
  killAllJobs: method({})(),
};
