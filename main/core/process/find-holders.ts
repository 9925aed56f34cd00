import { windowsLockers } from './restart-manager.ts';

/** Names the programs that keep Windows from replacing a file. An unknown holder is no error. */
export async function findHolders(place: string): Promise<string[]> {
  const lockers = await windowsLockers(place).catch(() => []);
  return lockers.map(({ name, pid }) => `${name} (pid ${pid})`);
}
