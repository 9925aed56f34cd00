import { chmod, readdir, rm } from 'node:fs/promises';
import { childPath } from '../../platform/paths.ts';

/** Also where there are read-only folders, as in Go's module cache. */
export async function removeTree(top: string): Promise<void> {
  await rm(top, { recursive: true, force: true }).catch(async () => {
    const folders = [top];
    for (const folder of folders) {
      await chmod(folder, 0o700);
      for (const entry of await readdir(folder, { withFileTypes: true }))
        if (entry.isDirectory()) folders.push(childPath(folder, entry.name));
    }
    await rm(top, { recursive: true, force: true });
  });
}
