import { setTimeout as delay } from 'node:timers/promises';
import { errorCode, Failure } from '../../platform/errors.ts';
import { windowsLockers } from './restart-manager.ts';

const pausesMs = [10, 20, 40, 80, 150, 300, 400];

/** Windows will not replace or remove a file that is open; scanners and indexers soon let go. */
export async function retryWhileBusy(
  filePath: string,
  action: () => Promise<void>,
  { platform = process.platform, findHolders = findWindowsHolders } = {},
): Promise<void> {
  for (let attempt = 0; ; attempt += 1) {
    try {
      return await action();
    } catch (error) {
      const isBusy = ['EPERM', 'EBUSY', 'EACCES'].includes(errorCode(error) ?? '');
      if (platform !== 'win32' || !isBusy) throw error;
      const pause = pausesMs[attempt];
      if (pause === undefined) throw busyFailure(filePath, await findHolders(filePath), error);
      await delay(pause);
    }
  }
}

function busyFailure(filePath: string, holders: string[], cause: unknown): Failure {
  const state = holders.length > 0 ? `open in ${holders.join(', ')}` : 'in use or write-protected';
  return new Failure('locked', `${filePath} is ${state}. Free it and try again.`, { cause });
}

/** Names the programs that keep Windows from replacing a file. An unknown holder is no error. */
async function findWindowsHolders(filePath: string): Promise<string[]> {
  const lockers = await windowsLockers(filePath).catch(() => []);
  return lockers.map(({ name, pid }) => `${name} (pid ${pid})`);
}
