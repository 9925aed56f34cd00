import { setTimeout as delay } from 'node:timers/promises';
import { terminateJobObject } from './job-objects.ts';
import { readMarkedProcesses } from './process-table.ts';
import { findMembers, type ProcessTree } from './process-tree.ts';

const graceMs = 1000;
const timeoutMs = 5000;
const maxPauseMs = 100;

/**
 * Sends SIGTERM to every process of the trees, and SIGKILL after a grace period. Returns false if
 * one survives, as another user's or one stuck in the kernel does.
 */
export async function killTrees(trees: ProcessTree[]): Promise<boolean> {
  if (trees.length === 0) return true;
  if (process.platform === 'win32') {
    const ended = await Promise.all(trees.map(({ mark }) => terminateJobObject(mark, timeoutMs)));
    return ended.every(Boolean);
  }
  const began = performance.now();
  const asked = new Map<number, ProcessTree>();
  try {
    // Only a parent is notified of an exit, so the process table is polled.
    for (let pauseMs = 4; ; pauseMs = Math.min(2 * pauseMs, maxPauseMs)) {
      const listedAt = Date.now();
      // Processes found earlier are searched for by pid, since their parent may have exited.
      const members = findMembers([...trees, ...asked.values()], await readMarkedProcesses());
      const elapsedMs = performance.now() - began;
      if (members.length === 0) return true;
      for (const { pid, startedAt } of members) {
        if (elapsedMs > graceMs) signal(pid, 'SIGKILL');
        else if (!asked.has(pid)) signal(pid, 'SIGTERM');
        asked.set(pid, {
          mark: '-',
          root: { pid, startedAt },
          exitedAt: Math.max(startedAt, listedAt),
        });
      }
      if (elapsedMs > timeoutMs) return false;
      await delay(pauseMs);
    }
  } catch (error) {
    console.error('Cannot list processes, so only the started programs are ended:', error);
    for (const { root, exitedAt } of trees) if (root && !exitedAt) signal(root.pid, 'SIGKILL');
    return false;
  }
}

/** Resolves once no process of the tree is left. */
export async function treeEnded(tree: ProcessTree): Promise<void> {
  while (findMembers([tree], await readMarkedProcesses()).length > 0) await delay(graceMs);
}

/** Stops every process of the tree, until the returned function is called. */
export async function pauseTree(tree: ProcessTree | undefined): Promise<() => void> {
  const members = tree ? findMembers([tree], await readMarkedProcesses()) : [];
  for (const { pid } of members) signal(pid, 'SIGSTOP');
  return () => {
    for (const { pid } of members) signal(pid, 'SIGCONT');
  };
}

/** Whether anything is left in the root's process group. Costs one system call. */
export function hasGroupMembers({ root }: ProcessTree): boolean {
  return root !== undefined && process.platform !== 'win32' && signal(-root.pid, 0);
}

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
