import type { RotatingLog } from '../../process/rotating-log.ts';
import type { Tree } from '../../process/tree.ts';
import type { Accepted } from '../protocol.ts';

/** A job's program, on pipes or on a terminal. */
export interface Running {
  tree: Tree & Pick<Accepted, 'root'>;
  logs: RotatingLog[];
  exitCode: Promise<number>;
  /** No process can write any more, and all that was written is in the logs. */
  drained: Promise<true>;
  terminal?: { write(text: string): void; resize(columns: number, rows: number): void };
  /** Brings the files that readers see up to date. */
  flush?(): void;
}
