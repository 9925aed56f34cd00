import { setTimeout as delay } from 'node:timers/promises';
import { errorCode, Failure } from '../failure.ts';

const pausesMs = [10, 20, 40, 80, 150, 300, 400];

/** Names the programs that have a file open. */
export type FindHolders = (place: string) => Promise<string[]>;

/** Windows will not replace or remove a file that is open; scanners and indexers soon let go. */
export async function retryWhileBusy(
  place: string,
  action: () => Promise<void>,
  findHolders: FindHolders,
  platform: string = process.platform,
): Promise<void> {
  for (let attempt = 0; ; attempt += 1) {
    try {
      return await action();
    } catch (error) {
      const isBusy = ['EPERM', 'EBUSY', 'EACCES'].includes(errorCode(error) ?? '');
      if (platform !== 'win32' || !isBusy) throw error;
      const pause = pausesMs[attempt];
      if (pause === undefined) throw busyFailure(place, await findHolders(place), error);
      await delay(pause);
    }
  }
}

function busyFailure(place: string, holders: string[], cause: unknown): Failure {
  const state = holders.length > 0 ? `open in ${holders.join(', ')}` : 'in use or write-protected';
  return new Failure('locked', `${place} is ${state}. Free it and try again.`, { cause });
}
