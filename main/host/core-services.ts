import { EventEmitter } from 'node:events';
import { rmSync } from 'node:fs';
import path from 'node:path';
import Conf from 'conf';
import { Access } from '../core/access/access.ts';
import { Pause } from '../core/access/pause.ts';
import { Requests } from '../core/access/requests.ts';
import { RootStore } from '../core/access/root-store.ts';
import { type Batches, openBatches } from '../core/batches/batches.ts';
import type { Changes } from '../core/changes.ts';
import { findHolders } from '../core/process/find-holders.ts';
import { Database } from '../core/store/database.ts';
import { type OpenPreferenceFile, PreferenceStore } from '../core/store/preferences.ts';
import type { Desktop } from './desktop.ts';

export interface CoreServices {
  stateFolder: string;
  /** For short-lived files. Emptied at each start. */
  scratchFolder: string;
  desktop: Desktop | undefined;
  changes: Changes;
  database: Database;
  preferences: PreferenceStore;
  pause: Pause;
  roots: RootStore;
  requests: Requests;
  access: Access;
  batches: Batches;
  close(): Promise<void>;
}

/** The store, the access model and file batches, on which all else builds. */
export async function openCoreServices(
  stateFolder: string,
  desktop?: Desktop,
): Promise<CoreServices> {
  const scratchFolder = path.join(stateFolder, 'scratch');
  const changes: Changes = new EventEmitter();
  changes.setMaxListeners(0);
  const database = new Database(stateFolder);
  rmSync(scratchFolder, { recursive: true, force: true });

  const pause = new Pause(database, changes);
  // Lost preferences may have protected more than the defaults do, so a person must look first.
  const preferences = new PreferenceStore(
    stateFolder,
    desktop?.openPreferenceFile ?? openWithConf,
    (cause) => pause.begin(cause),
  );
  const roots = new RootStore(database, changes);
  const requests = new Requests(changes);
  const access = new Access({
    stateFolder,
    roots,
    requests,
    preferences,
    hasDesktop: desktop !== undefined,
  });
  const batches = await openBatches({ stateFolder, database, preferences, changes, findHolders });

  async function close(): Promise<void> {
    await batches.close();
    database.close();
  }
  return {
    stateFolder,
    scratchFolder,
    desktop,
    changes,
    database,
    preferences,
    pause,
    roots,
    requests,
    access,
    batches,
    close,
  };
}

const openWithConf: OpenPreferenceFile = (configName, options) =>
  new Conf({ ...options, configName });
