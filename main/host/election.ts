import { statSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import type { HostMode } from '../contract/control/host.ts';
import { connectControl, type RemoteControl } from '../ipc/control-client.ts';
import { errorCode, Failure, isMissing } from '../platform/errors.ts';
import { isNewer, version } from '../platform/version.ts';

const electionTimeoutMs = 20_000;
const retryMs = 15;

export type Election = { lock: StateLock } | { remote: RemoteControl };

/** Takes the state folder, or connects to the host that has it. Waits out starts and stops. */
export async function lockOrConnect(stateFolder: string): Promise<Election> {
  for (const deadline = performance.now() + electionTimeoutMs; performance.now() < deadline;) {
    const lock = tryStateLock(stateFolder);
    if (lock) return { lock };
    const remote = await connectControl(stateFolder);
    if (remote) return { remote };
    // Uneven, or two that start together could block each other for ever.
    await delay(retryMs * (0.5 + Math.random()));
  }
  throw new Failure('locked', `Another Deckhand holds ${stateFolder} and does not answer.`);
}

/** The desktop app takes over from a headless host, and a newer version from an older one. */
export async function elect(stateFolder: string, mode: HostMode): Promise<Election> {
  for (;;) {
    const election = await lockOrConnect(stateFolder);
    if ('lock' in election) return election;
    const { host } = election.remote;
    const isBetterMode = mode === 'desktop' && host.mode === 'headless';
    if (!(host.version === version ? isBetterMode : isNewer(version, host.version)))
      return election;
    await election.remote.stopHost('handover');
  }
}

export interface StateLock {
  /** False once the state folder has been deleted or replaced. */
  isIntact(): boolean;
  release(): void;
}

/**
 * The right to a state folder, or undefined if another process has it. It is SQLite's lock on an
 * empty file, because the OS releases that however its holder ends.
 */
function tryStateLock(stateFolder: string): StateLock | undefined {
  const file = path.join(stateFolder, 'host.lock');
  const sqlite = new Sqlite(file, { timeout: 0 });
  try {
    sqlite.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    const { ino } = statSync(file);
    const isIntact = (): boolean => {
      try {
        return statSync(file).ino === ino;
      } catch (error) {
        return !isMissing(error);
      }
    };
    return { isIntact, release: () => void sqlite.close() };
  } catch (error) {
    sqlite.close();
    if (errorCode(error) === 'SQLITE_NOTADB') truncateSync(file);
    else if (errorCode(error) !== 'SQLITE_BUSY') throw error;
    return undefined;
  }
}
