import { linuxProcesses } from './linux-processes.ts';
import { macProcesses } from './mac-processes.ts';
import type { Detail, ProcessRow } from './process-row.ts';
import { windowsProcesses } from './windows-processes.ts';

export function readProcessTable(detail: Detail, signal?: AbortSignal): Promise<ProcessRow[]> {
  if (process.platform === 'win32') return windowsProcesses(signal);
  if (process.platform === 'darwin') return macProcesses(detail, signal);
  return linuxProcesses(detail, signal);
}
