import { Mutex } from '../../../platform/async.ts';
import { linuxProcesses } from './linux-processes.ts';
import { macProcesses } from './mac-processes.ts';
import type { Detail, ProcessRow } from './process-row.ts';
import { windowsProcesses } from './windows-processes.ts';

export function readProcessTable(detail: Detail, signal?: AbortSignal): Promise<ProcessRow[]> {
  if (process.platform === 'win32') return windowsProcesses(signal);
  if (process.platform === 'darwin') return macProcesses(detail, signal);
  return linuxProcesses(detail, signal);
}

const scans = new Mutex();
let nextScan: Promise<ProcessRow[]> | undefined;

/** A scan that begins after the call. All who ask meanwhile share it, however many trees are ending. */
export function readMarkedProcesses(): Promise<ProcessRow[]> {
  return (nextScan ??= scans.run(() => {
    nextScan = undefined;
    return readProcessTable('mark');
  }));
}
