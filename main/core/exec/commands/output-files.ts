import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';

const maxKept = 32;

/** The files that hold one connection's long outputs. The newest are kept until it ends. */
export class OutputFiles {
  readonly #scratchFolder: string;
  readonly #folders: string[] = [];

  constructor(scratchFolder: string) {
    this.#scratchFolder = scratchFolder;
  }

  /** Each gets a folder, which also holds its rotated parts. */
  name(stream: string): string {
    const folder = path.join(this.#scratchFolder, `output-${randomUUID().slice(0, 8)}`);
    this.#folders.push(folder);
    void remove(this.#folders.splice(0, this.#folders.length - maxKept));
    return path.join(folder, `${stream}.log`);
  }

  has(filePath: string): boolean {
    return this.#folders.includes(path.dirname(filePath));
  }

  clear(): Promise<void> {
    return remove(this.#folders.splice(0));
  }
}

async function remove(folders: string[]): Promise<void> {
  for (const folder of folders)
    await rm(folder, { recursive: true, force: true }).catch(console.error);
}
