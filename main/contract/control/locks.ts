import { method, text } from './method.ts';

export interface LockSummary {
  /** New for each holder. */
  id: string;
  name: string;
  client: string;
  pid: number;
  note: string | null;
  project: string | null;
  /** Globs from the project, where other connections' file tools cannot write. */
  paths: string[];
  acquiredAt: number;
  waiters: number;
}

export const lockMethods = {
  listLocks: method({})<LockSummary[]>(),
  /** Fails if the lock has passed to another holder since it was listed. */
  forceReleaseLock: method({ name: text, id: text })(),
};
