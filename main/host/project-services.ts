import { FailedServers } from '../core/mounts/failed-servers.ts';
import { Projects } from '../core/mounts/projects.ts';
import { TrustStore } from '../core/mounts/trust-store.ts';
import type { CommandServices } from './command-services.ts';
import type { CoreServices } from './core-services.ts';

export type ProjectServices = Projects;

export async function openProjectServices(
  core: CoreServices,
  { launcher }: CommandServices,
): Promise<ProjectServices> {
  const { stateFolder, changes, database, preferences, pause, roots, requests, access } = core;
  return new Projects({
    stateFolder,
    changes,
    preferences,
    pause,
    roots,
    requests,
    access,
    launcher,
    trust: new TrustStore(database),
    failedServers: new FailedServers(database),
  });
}
