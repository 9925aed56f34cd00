import type { HostMode } from '../contract/control/host.ts';
import { readStateFile, writeStateFile } from './state-folder.ts';

export interface ListeningHost {
  state: 'listening';
  address: string;
  version: string;
  mode: HostMode;
  /** Each end proves with its token that it can read the state folder. New at every start. */
  clientToken: string;
  hostToken: string;
}

/** Where the host listens, or why the last one went away. */
export type HostInfo =
  | ListeningHost
  | { state: 'stopped' | 'handover'; at: number }
  | { state: 'failed'; at: number; reason: string };

export function readHostInfo(stateFolder: string): HostInfo | undefined {
  return readStateFile(stateFolder, 'host.json') as HostInfo | undefined;
}

export function writeHostInfo(stateFolder: string, info: HostInfo): void {
  writeStateFile(stateFolder, 'host.json', info);
}
