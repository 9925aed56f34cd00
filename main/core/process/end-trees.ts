import { setTimeout as delay } from 'node:timers/promises';
import { readProcessTable } from './process-table.ts';
import { findMembers, type Tree } from './tree.ts';

const graceMs = 1000;
const limitMs = 5000;
const maxPauseMs = 100;

/**
 * Asks every process of the trees to end, and after a moment makes it. Says whether all are
 * gone, which fails only for a process of another user or one that is stuck in the kernel.
 */
export async function endTrees(trees: Tree[]): Promise<boolean> {
  if (trees.length === 0) return true;
  const began = performance.now();
  const asked = new Map<number, Tree>();
  try {
    // The system tells only a parent when a process ends, so the others have to be looked for.
    for (let pauseMs = 4; ; pauseMs = Math.min(2 * pauseMs, maxPauseMs)) {
      const listedAt = Date.now();
      // One that was found through its parent must stay known when that parent has gone.
      const members = findMembers([...trees, ...asked.values()], await readProcessTable('mark'));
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
      if (elapsedMs > limitMs) return false;
      await delay(pauseMs);
    }
  } catch (error) {
    console.error('Cannot list processes, so only the started programs are ended:', error);
    for (const { root, exitedAt } of trees) if (root && !exitedAt) signal(root.pid, 'SIGKILL');
    return false;
  }
}

/** Whether anything is left in the root's process group. Costs one system call. */
export function hasGroupMembers({ root }: Tree): boolean {
  return root !== undefined && process.platform !== 'win32' && signal(-root.pid, 0);
}

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
