import { join } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { TaskError } from './task-error.ts';

export const repository: string = join(import.meta.dirname, '..');

/** The built `deckhand` command, which runs on plain Node. */
export const builtCommand: string = join(repository, manifest.bin.deckhand);

/** What `npm run package` makes on Linux. */
export const packagedApp: { executable: string; command: string } = linuxPackage();

/** A path in the cache outside the checkout, whose place the bootstrap decides. */
export function inCache(name: string): string {
  const cache = process.env.DECKHAND_DEV_CACHE;
  if (!cache) throw new TaskError('DECKHAND_DEV_CACHE is not set: run this through `npm run`.');
  return join(cache, name);
}

function linuxPackage(): typeof packagedApp {
  const name = process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`;
  const folder = join(repository, 'dist', name);
  return { executable: join(folder, 'deckhand'), command: join(folder, 'resources/bin/deckhand') };
}
