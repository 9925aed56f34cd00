import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { sum } from 'simple-statistics';

// Linux reports CPU time in hundredths of a second, whatever its own tick rate.
const TICK_MS = 10;

/** The proportional set size of these processes and all their descendants, in MiB. */
export function memoryOf(pids: number[]): number {
  const kibibytes = withDescendants(pids).map((pid) =>
    Number(/^Pss:\s+(\d+)/m.exec(readProc(pid, 'smaps_rollup'))?.[1] ?? 0),
  );
  return sum(kibibytes) / 1024;
}

/** The CPU time used so far by a process and all its descendants, in milliseconds. */
function cpuTimeOf(pid: number): number {
  return sum(withDescendants([pid]).map((each) => statOf(each).ticks)) * TICK_MS;
}

export function hasEnded(pid: number): boolean {
  return ['', 'Z'].includes(statOf(pid).state);
}

/** Whether a process or one of its descendants has this text in its command line. */
export function runsProgram(pid: number, name: string): boolean {
  return withDescendants([pid]).some((each) => readProc(each, 'cmdline').includes(name));
}

function withDescendants(pids: number[]): number[] {
  const everyone = readdirSync('/proc').map(Number).filter(Number.isInteger);
  const children = Map.groupBy(everyone, (pid) => statOf(pid).parent);
  const found = new Set(pids);
  for (const pid of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

function statOf(pid: number): { state: string; parent: number; ticks: number } {
  // The name comes first, in brackets, and may hold anything.
  const [state = '', parent, ...rest] = readProc(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ');
  // User and system time, its own and that of the children it has waited for.
  return { state, parent: Number(parent), ticks: sum(rest.slice(9, 13).map(Number)) };
}

/** Empty for a process that has gone. */
function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch (error) {
    if (/ENOENT|ESRCH/.test(String(error))) return '';
    throw error;
  }
}

/** In percent of one core. CPU time comes in steps of 10 ms, so ten seconds resolve 0.1%. */
export async function idleCpuOf(pid: number, settleMs: number): Promise<number> {
  const watchMs = 10_000;
  await setTimeout(settleMs);
  const before = cpuTimeOf(pid);
  await setTimeout(watchMs);
  assert.ok(!hasEnded(pid), 'The app ended while it was idle.');
  return (100 * (cpuTimeOf(pid) - before)) / watchMs;
}
