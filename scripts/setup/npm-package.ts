import { join } from 'node:path';
import { inCache } from '../locations.ts';
import { runProgram } from '../run-program.ts';
import { ensureCachedFolder } from './cached-folder.ts';

export interface NpmPackage {
  name: string;
  version: string;
}

/** Installs a package that is no dependency of ours into the cache, and says where it is. */
export async function ensurePackage(wanted: NpmPackage, ...flags: string[]): Promise<string> {
  await ensureCachedFolder(prefixOf(wanted), async (staging) => {
    const exact = `${wanted.name}@${wanted.version}`;
    console.log(`Installing ${exact} into the cache`);
    const quiet = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    await runProgram('npm', ['install', '--prefix', staging, ...quiet, ...flags, exact]);
  });
  return packageFolder(wanted);
}

export function packageFolder(wanted: NpmPackage): string {
  return join(prefixOf(wanted), 'node_modules', wanted.name);
}

function prefixOf({ name, version }: NpmPackage): string {
  return inCache(`peers/${name}@${version}`);
}
