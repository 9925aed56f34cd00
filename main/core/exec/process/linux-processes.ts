import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { uptime } from 'node:os';
import { TimeSlice } from '../../../platform/async.ts';
import { linkTarget } from '../../../platform/paths.ts';
import type { Detail, ProcessRow } from './process-row.ts';
import { treeMarkVariable } from './process-tree.ts';

/** USER_HZ, which is 100 on every architecture that Node runs on. */
const tickMs = 10;
const markPattern = new RegExp(`(?:^|\0)${treeMarkVariable}=([^\0]*)`);

export async function linuxProcesses(detail: Detail, signal?: AbortSignal): Promise<ProcessRow[]> {
  const bootedAt = Date.now() - uptime() * 1000;
  const timeSlice = new TimeSlice();
  const rows: ProcessRow[] = [];
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    const row = parseStat(readProc(`/proc/${pid}/stat`), bootedAt);
    if (row) rows.push(detail === 'path' ? withPathAndMemory(row) : row);
    await timeSlice.yieldIfDue();
    signal?.throwIfAborted();
  }
  if (detail === 'mark') await Promise.all(rows.map(addMark));
  return rows;
}

/** Reads /proc/PID/stat, whose second field is a name that may hold anything. See proc(5). */
export function parseStat(text: string, bootedAt: number): ProcessRow | undefined {
  const [, pid, name = '', rest = ''] = /^(\d+) \((.*)\) (.*)$/s.exec(text) ?? [];
  const fields = rest.split(' ');
  const field = (number: number): number => Number(fields[number - 3]);
  // A process whose first thread has ended shows as a zombie, though its other threads run.
  if (pid === undefined || (/^[ZX]/.test(rest) && field(20) <= 1)) return undefined;
  const startedAt = Math.round(bootedAt + field(22) * tickMs);
  return {
    pid: Number(pid),
    parent: field(4),
    session: field(6),
    name,
    startedAt,
    residentBytes: 0,
  };
}

function withPathAndMemory(row: ProcessRow): ProcessRow {
  const kibibytes = /^VmRSS:\s*(\d+)/m.exec(readProc(`/proc/${row.pid}/status`))?.[1] ?? 0;
  const path = linkTarget(`/proc/${row.pid}/exe`);
  return { ...row, path, residentBytes: Number(kibibytes) * 1024 };
}

/** Off the main thread, because this read waits for the other process's memory. */
async function addMark(row: ProcessRow): Promise<void> {
  const variables = await readFile(`/proc/${row.pid}/environ`, 'latin1').catch(() => '');
  row.mark = markPattern.exec(variables)?.[1];
}

export function childrenOf(pid: number): number[] {
  try {
    const lists = readdirSync(`/proc/${pid}/task`).map((task) =>
      readProc(`/proc/${pid}/task/${task}/children`),
    );
    return lists.join(' ').match(/\d+/g)?.map(Number) ?? [];
  } catch {
    return [];
  }
}

/** A process may end at any moment. */
export function readProc(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
