import type { Control } from '../../contract/control/control.ts';

export interface Finding {
  /** A note is worth knowing. A problem keeps something from working, and says what to mend. */
  level: 'ok' | 'note' | 'problem';
  text: string;
}

export interface CheckContext {
  stateFolder: string;
  /** Runs work on the host, or with none on the store. Gives nothing if neither can be reached. */
  ask(work: (control: Control) => Promise<Finding[]>): Promise<Finding[]>;
}

/** What a check throws is reported as a problem, and the other checks still run. */
export type Check = (context: CheckContext) => Promise<Finding[]> | Finding[];

export const ok = (text: string): Finding => ({ level: 'ok', text });
export const note = (text: string): Finding => ({ level: 'note', text });
export const problem = (text: string): Finding => ({ level: 'problem', text });
