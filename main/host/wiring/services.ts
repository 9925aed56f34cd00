import { EventEmitter } from 'node:events';
import { rmSync } from 'node:fs';
import path from 'node:path';
import Conf from 'conf';
import { Access } from '../../core/access/access.ts';
import { Approvals } from '../../core/access/approvals.ts';
import type { HostEvents } from '../../core/access/events.ts';
import { FolderRequests } from '../../core/access/folder-requests.ts';
import { GrantStore } from '../../core/access/grant-store.ts';
import { Locks } from '../../core/access/locks.ts';
import { Pause } from '../../core/access/pause.ts';
import { Refusals } from '../../core/access/refusals.ts';
import { Requests } from '../../core/access/requests.ts';
import { Secrets } from '../../core/access/secrets.ts';
import { ConsistentReads } from '../../core/disk/consistent-reads.ts';
import { CommandRunner } from '../../core/exec/commands/command-runner.ts';
import { GuardedRoots } from '../../core/exec/held/guarded-roots.ts';
import { HeldFiles } from '../../core/exec/held/held-files.ts';
import { JobStore } from '../../core/exec/jobs/job-store.ts';
import { Jobs } from '../../core/exec/jobs/jobs.ts';
import { Launcher } from '../../core/exec/launcher.ts';
import { NetworkRules } from '../../core/exec/network/network-rules.ts';
import { Networks } from '../../core/exec/network/networks.ts';
import { Sandbox } from '../../core/exec/sandbox/sandbox.ts';
import { UnsandboxedCommands } from '../../core/exec/sandbox/unsandboxed.ts';
import { BatchRunner } from '../../core/files/batches/batch-runner.ts';
import { RowStore } from '../../core/files/batches/row-store.ts';
import { SearchIndexes } from '../../core/files/search/search-indexes.ts';
import { Expiry } from '../../core/history/expiry.ts';
import { History } from '../../core/history/history.ts';
import { CallLog } from '../../core/mounts/call-log.ts';
import { CredentialStore } from '../../core/mounts/credentials/credential-store.ts';
import { ServerSecrets } from '../../core/mounts/credentials/server-secrets.ts';
import { SignIns } from '../../core/mounts/credentials/sign-ins.ts';
import { Projects } from '../../core/mounts/projects.ts';
import { ServerMemory } from '../../core/mounts/server-memory.ts';
import { SignInRequests } from '../../core/mounts/sign-in-requests.ts';
import { TrustStore } from '../../core/mounts/trust-store.ts';
import { CommandRecorder } from '../../core/recording/command-recorder.ts';
import { RecordedRoots } from '../../core/recording/recorded-roots.ts';
import { Recorder } from '../../core/recording/recorder.ts';
import { Snapshot } from '../../core/recording/snapshot.ts';
import { ScreenshotFolder } from '../../core/screenshots/screenshot-folder.ts';
import { ScreenshotGrants } from '../../core/screenshots/screenshot-grants.ts';
import { Database } from '../../core/store/database.ts';
import { PreferenceStore } from '../../core/store/preferences.ts';
import { ChangeStore } from '../../core/timeline/change-store.ts';
import { ContentStore } from '../../core/timeline/content-store.ts';
import { EntryStore } from '../../core/timeline/entry-store.ts';
import { Trees } from '../../core/tree/trees.ts';
import { builtFile } from '../../platform/app-files.ts';
import type { OpsServices } from '../../servers/ops/run-steps.ts';
import type { ShellServices } from '../../servers/shell/shell-services.ts';
import { scheduleCleanup } from './cleanup.ts';
import type { Desktop } from './desktop.ts';

/** The stored state, and what needs nothing else. Opening it starts and recovers nothing. */
export interface Store {
  stateFolder: string;
  desktop: Desktop | undefined;
  events: HostEvents;
  database: Database;
  preferences: PreferenceStore;
  pause: Pause;
  grants: GrantStore;
  refusals: Refusals;
  requests: Requests;
}

/** Everything behind the tools and the control API. */
export interface Services extends Store, ShellServices, OpsServices {
  approvals: Approvals;
  trees: Trees;
  roots: RecordedRoots;
  recorder: Recorder;
  commands: CommandRecorder;
  history: History;
  expiry: Expiry;
  networkRules: NetworkRules;
  networks: Networks;
  projects: Projects;
  signInRequests: SignInRequests;
  calls: CallLog;
  /** Leaves the database open. */
  close(): Promise<void>;
}

/** Needs the state folder's lock. */
export function openStore(stateFolder: string, desktop?: Desktop): Store {
  const events: HostEvents = new EventEmitter();
  events.setMaxListeners(0);
  const database = new Database(stateFolder);
  const pause = new Pause(database, events);
  // Lost preferences may have protected more than the defaults do, so a person must look first.
  const preferences = new PreferenceStore(
    stateFolder,
    desktop?.openPreferenceFile ?? ((configName, options) => new Conf({ ...options, configName })),
    (cause) => pause.begin(cause),
  );
  const grants = new GrantStore(database, events);
  const refusals = new Refusals(database, events);
  const requests = new Requests(events, desktop !== undefined);
  return { stateFolder, desktop, events, database, preferences, pause, grants, refusals, requests };
}

/** Builds each service from those above it, and recovers what the last host left unfinished. */
export async function openServices(store: Store): Promise<Services> {
  const { stateFolder, desktop, events, database, preferences, pause, grants, requests } = store;
  const scratchFolder = path.join(stateFolder, 'scratch');
  rmSync(scratchFolder, { recursive: true, force: true });

  const locks = new Locks(database, events, grants);
  const approvals = new Approvals(store);
  const folderRequests = new FolderRequests({ ...store, approvals });
  const secrets = new Secrets(database, preferences);
  const access = new Access({ ...store, secrets, locks, folderRequests });

  const content = new ContentStore(stateFolder, database);
  const timeline = {
    content,
    entries: new EntryStore(database),
    changes: new ChangeStore(database, content),
  };
  const wasCovered = (folder: string): boolean =>
    Snapshot.around(database, folder)?.covers(folder) ?? false;
  const trees = new Trees({ ...store, wasCovered });
  const roots = new RecordedRoots(database, grants);
  const recorder = new Recorder({ ...store, timeline, trees, roots });
  const rows = new RowStore(database);
  const recording = { ...store, timeline, roots, recorder, rows };
  const commands = new CommandRecorder(recording);
  const consistentReads = new ConsistentReads();
  const indexes = new SearchIndexes(trees);
  const batches = new BatchRunner({ ...recording, consistentReads });
  await batches.recover();

  const heldFiles = new HeldFiles({ ...store, access, batches });
  const guardedRoots = new GuardedRoots({
    ...store,
    trees,
    secrets,
    heldFiles,
    hasDesktop: requests.hasDesktop,
  });
  const networkRules = new NetworkRules(database, events);
  const networks = new Networks({
    ...store,
    networkRules,
    gatewayScript: builtFile('gateway.cjs'),
  });
  const sandbox = new Sandbox({ ...store, guardedRoots, heldFiles, networks, networkRules });
  const launcher = new Launcher(stateFolder, sandbox);
  const exec = { launcher, access, commands, recorder, events };
  const runner = new CommandRunner({ ...exec, pause, scratchFolder });
  const jobs = new Jobs({
    ...exec,
    stateFolder,
    networks,
    folder: path.join(stateFolder, 'jobs'),
    supervisorScript: builtFile('supervisor.cjs'),
    store: new JobStore(database),
  });
  await jobs.open();

  const screenshotGrants = new ScreenshotGrants(database, events, requests);
  const screenshots = new ScreenshotFolder(path.join(stateFolder, 'screenshots'));
  const credentials = new CredentialStore(stateFolder, database);
  const signIns = new SignIns(credentials);
  const calls = new CallLog({ ...store, timeline, credentials });
  const projects = new Projects({
    ...store,
    access,
    folderRequests,
    launcher,
    trust: new TrustStore(database),
    memory: new ServerMemory(database),
    secrets: new ServerSecrets(credentials),
    credentials,
    signIns,
  });
  const signInRequests = new SignInRequests(projects, desktop?.openBrowser);
  const history = new History({ ...recording, secrets, access, batches, commands, jobs, calls });
  const expiry = new Expiry({ ...recording, batches });
  expiry.start();
  const stopCleanup = scheduleCleanup({ jobs, screenshots, sandbox });

  return {
    ...recording,
    trees,
    scratchFolder,
    consistentReads,
    indexes,
    capture: desktop?.capture,
    locks,
    approvals,
    access,
    batches,
    heldFiles,
    launcher,
    networkRules,
    networks,
    unsandboxed: new UnsandboxedCommands(requests),
    commands,
    history,
    expiry,
    runner,
    jobs,
    screenshotGrants,
    screenshots,
    projects,
    signInRequests,
    calls,
    async close() {
      stopCleanup();
      await projects.close();
      await signIns.close();
      calls.flush();
      locks.close();
      await Promise.all([jobs.close(), launcher.close()]);
      networks.close();
      await guardedRoots.close();
      commands.saveFinished();
      await batches.flush();
      await expiry.close();
      await recorder.close();
      indexes.close();
      trees.close();
    },
  };
}
