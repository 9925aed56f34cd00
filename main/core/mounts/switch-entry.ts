import { homedir } from 'node:os';
import type { ClientChannel } from '../../mcp/client-channel.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import { realPathOf } from '../../platform/paths.ts';
import type { PathLocks } from '../disk/path-locks.ts';
import { rewriteManifest } from './manifest/rewrite-manifest.ts';
import { restartTimeoutMs } from './mounted-server.ts';
import type { Mounts } from './mounts.ts';
import { findUnmountedReason, type Candidate } from './plan-server.ts';
import type { Projects } from './projects.ts';

const stderrTailChars = 600;

interface SwitchRequest {
  project: string | null;
  name: string;
  enabled: boolean;
}

/** Stands in for a client when none is connected. */
const noClient: ClientChannel = {
  initializeParams: {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'deckhand', version: '1' },
  },
  request: () => Promise.reject(new Failure('unsupported', 'No client is connected.')),
  notify: () => undefined,
};

/** A manifest never says that a server is on which could not be mounted. */
export function switchEntry(
  projects: Projects,
  locks: PathLocks,
  request: SwitchRequest,
): Promise<void> {
  const { project, name, enabled } = request;
  const { path: manifest } = projects.manifestOf(project);
  const file = realPathOf(manifest);
  const reload = async (): Promise<void> => {
    projects.manifestOf(project);
    await projects.reconcile();
  };
  return locks.hold({ paths: [file], writesIn: file }, async () => {
    const entry = projects.manifestOf(project).entry(name);
    if (entry.enabled === enabled) return;
    const candidate = { project, entry: { ...entry, enabled } };
    const problem = findUnmountedReason(candidate, projects.deps.trust)?.problem;
    if (problem) throw stillOff(name, problem);

    const restore = await rewriteManifest(manifest, request, projects.deps.stateFolder);
    await reload();
    const cause = enabled ? await findMountFailure(projects, candidate) : undefined;
    if (cause === undefined) return;
    await restore().catch((error: unknown) => {
      const why = toFailure(error).message;
      throw new Failure(
        'mount_failed',
        `"${name}" did not mount. ${cause} It is still switched on: ${why}`,
      );
    });
    await reload();
    throw stillOff(name, cause);
  });
}

/** Judged by the connections that use the entry or, if there are none, by a trial run. */
async function findMountFailure(
  projects: Projects,
  { project, entry }: Candidate,
): Promise<string | undefined> {
  const users = [...projects.connected].filter(
    (each) => each.slot(entry.name)?.project === project,
  );
  if (users.length > 0) {
    const causes = await Promise.all(users.map((mounts) => outcomeIn(mounts, entry.name)));
    return causes.includes(undefined) ? undefined : causes[0];
  }
  const caller = {
    id: 'trial',
    client: 'deckhand',
    pid: process.pid,
    // The host's own environment is some client's. The login shell supplies the rest.
    environment: { HOME: homedir(), PATH: process.env['PATH'] },
    workingFolder: project ?? homedir(),
    project: project ?? undefined,
    namedFolders: [],
  };
  const trial = projects.mountUnlisted(caller, noClient, [
    { project, manifest: { entries: [entry], error: null } },
  ]);
  try {
    await trial.reconcile();
    return await outcomeIn(trial, entry.name);
  } finally {
    await trial.close();
  }
}

async function outcomeIn(mounts: Mounts, name: string): Promise<string | undefined> {
  const status = mounts.slot(name)?.status;
  if (!status || !('tried' in status)) return status?.problem ?? 'Its entry changed meanwhile.';
  if (await waitAtMost(status.tried, restartTimeoutMs)) return undefined;
  const why = status.problem ?? 'It did not start in time.';
  const said = status.log.text.replaceAll(/^\[deckhand] .*\n/gm, '').trim();
  return said ? `${why} It said: ${said.slice(-stderrTailChars)}` : why;
}

function stillOff(name: string, cause: string): Failure {
  return new Failure('mount_failed', `"${name}" cannot be mounted, so it stays off. ${cause}`);
}
