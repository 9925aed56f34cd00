import { windowsPowerShell } from '../../../platform/powershell.ts';
import type { ProcessRow } from './process-row.ts';
import { runSystemTool } from './system-tool.ts';

/** No name or path on Windows can hold a `|`. The idle process has no creation date. */
const script = [
  '[Console]::OutputEncoding = [Text.Encoding]::UTF8;',
  'Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object {',
  '$started = ([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds();',
  "[Console]::WriteLine((($_.ProcessId, $_.ParentProcessId, $started, $_.WorkingSetSize, $_.Name, $_.ExecutablePath) -join '|')) }",
].join(' ');

export async function windowsProcesses(signal?: AbortSignal): Promise<ProcessRow[]> {
  const { program, args } = windowsPowerShell(script);
  return parseWindowsProcesses(await runSystemTool(program, args, { signal }));
}

export function parseWindowsProcesses(output: string): ProcessRow[] {
  const rows = output.matchAll(/(\d+)\|(\d+)\|(\d+)\|(\d*)\|([^|]*)\|(.*)/g);
  return Array.from(rows, ([, pid, parent, startedAt, bytes, name = '', program]) => ({
    pid: Number(pid),
    parent: Number(parent),
    startedAt: Number(startedAt),
    residentBytes: Number(bytes),
    name,
    path: program || undefined,
  }));
}
