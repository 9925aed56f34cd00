import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Bench } from '../workload.ts';

/** Makes a new throwaway folder with these files, given by relative path. */
export function makeFolder({ scratch }: Bench, files: Iterable<[string, string]> = []): string {
  const folder = mkdtempSync(join(scratch, 'f'));
  for (const [path, content] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** An environment with a new home folder, and nothing of the developer's but PATH. */
export function throwawayEnv(
  bench: Bench,
  homeFiles: Array<[string, string]> = [],
): { HOME: string; PATH: string } {
  return { HOME: makeFolder(bench, homeFiles), PATH: process.env.PATH ?? '' };
}
