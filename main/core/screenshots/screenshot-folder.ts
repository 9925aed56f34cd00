import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isFolder } from '../../platform/paths.ts';

/** Holds the screenshots for which no path was named. */
export class ScreenshotFolder {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async save(png: Buffer): Promise<string> {
    const file = path.join(this.#folder, `${stamp(Date.now())}-${randomUUID().slice(0, 4)}.png`);
    await mkdir(this.#folder, { recursive: true });
    await writeFile(file, png, { mode: 0o600 });
    return file;
  }

  async expire(before: number): Promise<void> {
    const names = isFolder(this.#folder) ? await readdir(this.#folder) : [];
    for (const name of names.filter((each) => /^\d{4}-/.test(each) && each < stamp(before))) {
      await rm(path.join(this.#folder, name), { force: true });
    }
  }
}

function stamp(time: number): string {
  return new Date(time).toISOString().replaceAll(/[:.]/g, '-');
}
