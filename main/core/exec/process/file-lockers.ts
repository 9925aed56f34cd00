import { readdir, readFile, readlink } from 'node:fs/promises';
import { windowsLockers, type Locker } from '../../disk/restart-manager.ts';
import { readProcessTable } from './process-table.ts';
import { runSystemTool } from './system-tool.ts';

/** The processes that have a file open or mapped. `file` is a real path. */
export async function findLockers(file: string, signal: AbortSignal): Promise<Locker[]> {
  if (process.platform === 'win32') return windowsLockers(file);
  if (process.platform === 'linux') return linuxLockers(file, signal);
  // Whole command names, no warnings, and only the pid and command fields, each on a line.
  const args = ['+c', '0', '-w', '-F', 'pc', '--', file];
  return parseLsof(await runSystemTool('/usr/sbin/lsof', args, { signal, emptyCode: 1 }));
}

export function parseLsof(output: string): Locker[] {
  const sets = output.matchAll(/^p(\d+)\nc(.*)$/gm);
  return Array.from(sets, ([, pid, name = '']) => ({ pid: Number(pid), name, type: 'process' }));
}

/** A process that has ended, or is another user's, shows nothing. */
async function linuxLockers(file: string, signal: AbortSignal): Promise<Locker[]> {
  const lockers: Locker[] = [];
  for (const { pid, name } of await readProcessTable('path', signal)) {
    const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
    const opened = descriptors.map((each) => readlink(`/proc/${pid}/fd/${each}`).catch(() => ''));
    const mapped = await readFile(`/proc/${pid}/maps`, 'utf8').catch(() => '');
    const isHolder = (await Promise.all(opened)).includes(file) || mapped.includes(`  ${file}\n`);
    if (isHolder) lockers.push({ pid, name, type: 'process' });
    signal.throwIfAborted();
  }
  return lockers;
}
