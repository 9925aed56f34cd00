import { hash } from 'node:crypto';
import { mkdirSync, utimesSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import type { Scope } from '../../../contract/access.ts';
import type { Environment } from '../process/environment.ts';

/** The person's own caches stay read-only: their other projects run what is in them. */
const cacheVariables = {
  XDG_CACHE_HOME: 'cache',
  npm_config_cache: 'npm',
  pnpm_config_store_dir: 'pnpm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-berry',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  CARGO_HOME: 'cargo',
  GOCACHE: 'go-build',
  GOMODCACHE: 'go-modules',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget',
};

/** A project's temp folder and package caches, and the variables that lead programs to them. */
export function openPrivateFolder(
  parent: string,
  scope: Scope,
): { folder: string; variables: Environment } {
  const folder = path.join(parent, hash('sha256', scope).slice(0, 12));
  const temp = path.join(folder, 'tmp');
  mkdirSync(temp, { recursive: true, mode: 0o700 });
  utimesSync(folder, new Date(), new Date());
  const caches = Object.entries(cacheVariables).map(([name, cache]): [string, string] => [
    name,
    path.join(folder, cache),
  ]);
  return {
    folder,
    variables: { ...Object.fromEntries(caches), TMPDIR: temp, TMP: temp, TEMP: temp },
  };
}

export async function expirePrivateFolders(parent: string, before: number): Promise<void> {
  for (const name of await readdir(parent).catch(() => [])) {
    const folder = path.join(parent, name);
    if ((await stat(folder)).mtimeMs < before) await rm(folder, { recursive: true, force: true });
  }
}
