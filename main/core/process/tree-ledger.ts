import { randomUUID } from 'node:crypto';
import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { endTrees } from './end-trees.ts';
import type { Tree } from './tree.ts';

const prefix = 'trees-';
const maxStaleLines = 1000;

/**
 * Notes each started tree in a file, so that the next host can end what a killed one left.
 * The file is never synced: whatever loses it ends the processes too.
 */
export class TreeLedger {
  readonly #hostMark = randomUUID();
  readonly #file: string;
  readonly #trees = new Set<Tree>();
  readonly leftoversEnded: Promise<void>;
  #marks = 0;
  #lines = 0;

  constructor(stateFolder: string) {
    this.#file = path.join(stateFolder, prefix + this.#hostMark);
    const left = readdirSync(stateFolder).filter((name) => name.startsWith(prefix));
    this.leftoversEnded = endLeftovers(left.map((name) => path.join(stateFolder, name))).catch(
      (error: unknown) => console.error('Cannot end what the last host left running:', error),
    );
  }

  nextMark(): string {
    return `${this.#hostMark}.${(this.#marks += 1)}`;
  }

  add(tree: Tree): void {
    this.#trees.add(tree);
    try {
      if ((this.#lines += 1) < this.#trees.size + maxStaleLines) {
        return appendFileSync(this.#file, lineOf(tree));
      }
      writeFileSync(this.#file, Array.from(this.#trees, lineOf).join(''));
      this.#lines = this.#trees.size;
    } catch (error) {
      // A command may be the very thing that frees a full disk.
      console.error('Cannot note a started program:', error);
    }
  }

  remove(tree: Tree): void {
    this.#trees.delete(tree);
  }

  async close(): Promise<void> {
    await this.leftoversEnded;
    if (this.#marks > 0) await endTrees([{ mark: this.#hostMark }, ...this.#trees]);
    rmSync(this.#file, { force: true });
  }
}

function lineOf({ root, exitedAt = Date.now() }: Tree): string {
  return `${root?.pid} ${root?.startedAt} ${exitedAt}\n`;
}

async function endLeftovers(files: string[]): Promise<void> {
  await endTrees(files.flatMap(readLedger));
  for (const file of files) rmSync(file, { force: true });
}

function readLedger(file: string): Tree[] {
  const mark = path.basename(file).slice(prefix.length);
  const lines = readFileSync(file, 'utf8').matchAll(/^(\d+) (\d+) (\d+)$/gm);
  const trees = Array.from(lines, ([, pid, startedAt, seenAt]) => ({
    mark,
    root: { pid: Number(pid), startedAt: Number(startedAt) },
    exitedAt: Number(seenAt),
  }));
  return [{ mark }, ...trees];
}
