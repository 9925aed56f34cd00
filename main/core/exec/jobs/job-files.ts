import { renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** The exit marker's content. */
export interface JobExit {
  exitCode: number;
  endedAt: number;
  killedBy: string | null;
  /** Why the logs are not whole, if they are not. */
  problem?: string | undefined;
}

export type JobFiles = Record<
  'stdout' | 'stderr' | 'combined' | 'raw' | 'screen' | 'exit' | 'record',
  string
>;

/** A terminal has one stream, so its job's three logs are one file. `raw` has the escape codes. */
export function jobFiles(folder: string, isTerminal: boolean): JobFiles {
  const at = (name: string): string => path.join(folder, name);
  const combined = at('combined.log');
  return {
    combined,
    stdout: isTerminal ? combined : at('stdout.log'),
    stderr: isTerminal ? combined : at('stderr.log'),
    raw: isTerminal ? at('terminal.log') : combined,
    screen: at('screen.json'),
    exit: at('exit.json'),
    record: at('job.json'),
  };
}

/** Writes atomically, and returns whether that worked. */
export function publish(file: string, value: object): boolean {
  try {
    writeFileSync(`${file}.new`, JSON.stringify(value), { mode: 0o600 });
    renameSync(`${file}.new`, file);
    return true;
  } catch {
    return false;
  }
}
