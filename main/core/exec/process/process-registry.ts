import { randomUUID } from 'node:crypto';
import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { killTrees } from './kill-trees.ts';
import type { ProcessTree } from './process-tree.ts';

const prefix = 'trees-';
const maxStaleLines = 1000;

/**
 * Records each started process tree in a file, so that the next host can kill what a crashed one
 * left. It needs no fsync: a power cut ends the processes too.
 */
export class ProcessRegistry {
  readonly #hostMark = randomUUID();
  readonly #file: string;
  readonly #trees = new Set<ProcessTree>();
  readonly orphansKilled: Promise<void>;
  #marks = 0;
  #lines = 0;

  constructor(stateFolder: string) {
    this.#file = path.join(stateFolder, prefix + this.#hostMark);
    const left = readdirSync(stateFolder).filter((name) => name.startsWith(prefix));
    this.orphansKilled = killOrphans(left.map((name) => path.join(stateFolder, name))).catch(
      (error: unknown) => console.error('Cannot end what the last host left running:', error),
    );
  }

  nextMark(): string {
    return `${this.#hostMark}.${(this.#marks += 1)}`;
  }

  add(tree: ProcessTree): void {
    this.#trees.add(tree);
    try {
      if ((this.#lines += 1) < this.#trees.size + maxStaleLines) {
        return appendFileSync(this.#file, lineOf(tree));
      }
      writeFileSync(this.#file, Array.from(this.#trees, lineOf).join(''));
      this.#lines = this.#trees.size;
    } catch (error) {
      // Not fatal: the command may be the one that frees a full disk.
      console.error('Cannot note a started program:', error);
    }
  }

  remove(tree: ProcessTree): void {
    this.#trees.delete(tree);
  }

  async close(): Promise<void> {
    await this.orphansKilled;
    if (this.#marks > 0) await killTrees([{ mark: this.#hostMark }, ...this.#trees]);
    rmSync(this.#file, { force: true });
  }
}

function lineOf({ root, exitedAt = Date.now() }: ProcessTree): string {
  return `${root?.pid} ${root?.startedAt} ${exitedAt}\n`;
}

async function killOrphans(files: string[]): Promise<void> {
  await killTrees(files.flatMap(readRegistry));
  for (const file of files) rmSync(file, { force: true });
}

function readRegistry(file: string): ProcessTree[] {
  const mark = path.basename(file).slice(prefix.length);
  const lines = readFileSync(file, 'utf8').matchAll(/^(\d+) (\d+) (\d+)$/gm);
  const trees = Array.from(lines, ([, pid, startedAt, seenAt]) => ({
    mark,
    root: { pid: Number(pid), startedAt: Number(startedAt) },
    exitedAt: Number(seenAt),
  }));
  return [{ mark }, ...trees];
}
