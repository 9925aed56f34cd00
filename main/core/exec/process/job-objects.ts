// Windows has no sessions and does not show another process's variables, so there a tree is a Job
// object, named by its mark. The system ends its processes when the last handle to it is closed.
import { setTimeout as delay } from 'node:timers/promises';
import { kernel32 } from '../../../platform/libc.ts';

const createJob = kernel32('intptr __stdcall CreateJobObjectW(void *attributes, str16 name)');
const openJob = kernel32('intptr __stdcall OpenJobObjectW(uint32 access, int inherit, str16 name)');
const setInformation = kernel32(
  'int __stdcall SetInformationJobObject(intptr job, int kind, void *data, uint32 size)',
);
const queryInformation = kernel32(
  'int __stdcall QueryInformationJobObject(intptr job, int kind, void *data, uint32 size, void *written)',
);
const assign = kernel32('int __stdcall AssignProcessToJobObject(intptr job, intptr process)');
const terminate = kernel32('int __stdcall TerminateJobObject(intptr job, uint32 exitCode)');
const openProcess = kernel32(
  'intptr __stdcall OpenProcess(uint32 access, int inherit, uint32 pid)',
);
const closeHandle = kernel32('int __stdcall CloseHandle(intptr handle)');

const queryAndTerminate = 0x4 | 0x8;
const setQuotaAndTerminate = 0x100 | 0x1;
/** JOBOBJECT_BASIC_ACCOUNTING_INFORMATION and JOBOBJECT_EXTENDED_LIMIT_INFORMATION, on 64 bits. */
const accounting = { kind: 1, bytes: 48, activeProcessesAt: 40 };
const limits = { kind: 9, bytes: 144, flagsAt: 16 };
const killOnClose = 0x2000;
const pollMs = 10;

/** The handles of the objects that this process has made. */
const handles = new Set<number>();

/** Returns what puts a process in it. Made first, so that no time passes between the start and that. */
export function createJobObject(mark: string): (pid: number) => void {
  for (const old of handles) if (isEmpty(old) && closeHandle(old)) handles.delete(old);
  const job = createJob(null, nameOf(mark));
  const settings = Buffer.alloc(limits.bytes);
  settings.writeUInt32LE(killOnClose, limits.flagsAt);
  if (!setInformation(job, limits.kind, settings, settings.length))
    throw new Error('Windows gave no Job object.');
  return (pid) => {
    handles.add(job);
    // This fails only for a process that has exited already.
    const process = openProcess(setQuotaAndTerminate, 0, pid);
    assign(job, process);
    closeHandle(process);
  };
}

/** Whichever process made it. False if a process in it outlasts the time. */
export async function terminateJobObject(mark: string, timeoutMs: number): Promise<boolean> {
  const job = openJob(queryAndTerminate, 0, nameOf(mark));
  if (!job) return true;
  try {
    terminate(job, 1);
    for (let waitedMs = 0; waitedMs < timeoutMs && !isEmpty(job); waitedMs += pollMs)
      await delay(pollMs);
    return isEmpty(job);
  } finally {
    closeHandle(job);
  }
}

function isEmpty(job: number): boolean {
  const counts = Buffer.alloc(accounting.bytes);
  const isRead = queryInformation(job, accounting.kind, counts, counts.length, null) !== 0;
  return isRead && counts.readUInt32LE(accounting.activeProcessesAt) === 0;
}

function nameOf(mark: string): string {
  return `deckhand-${mark}`;
}
