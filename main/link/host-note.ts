import type { HostMode } from '../contract/control/host.ts';
import { readNote, writeNote } from './state-folder.ts';

export interface ListeningNote {
  state: 'listening';
  address: string;
  version: string;
  mode: HostMode;
  /** Each end proves with its token that it can read the state folder. New at every start. */
  clientToken: string;
  hostToken: string;
}

/** Where the host listens, or why the last one went away. */
export type HostNote =
  | ListeningNote
  | { state: 'stopped' | 'handover'; at: number }
  | { state: 'failed'; at: number; reason: string };

export function readHostNote(stateFolder: string): HostNote | undefined {
  return readNote(stateFolder, 'host.json') as HostNote | undefined;
}

export function writeHostNote(stateFolder: string, note: HostNote): void {
  writeNote(stateFolder, 'host.json', note);
}
