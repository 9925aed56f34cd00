import { homedir } from 'node:os';
import type { ClientChannel } from '../../mcp/client-channel.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import { version } from '../../platform/version.ts';
import type { Caller } from '../access/caller.ts';
import type { ServerName } from './credentials/server-name.ts';
import { restartTimeoutMs } from './mounted-server.ts';
import type { Mounts } from './mounts.ts';
import type { Projects } from './projects.ts';

const stderrTailChars = 600;

const noClient: ClientChannel = {
  initializeParams: {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'deckhand', version },
  },
  request: () => Promise.reject(new Failure('unsupported', 'No client is connected.')),
  notify: () => undefined,
};

/** Stands in for a client when none is connected. */
export function trialCaller(project: string | null): Caller {
  return {
    id: 'trial',
    client: 'deckhand',
    pid: process.pid,
    // The host's own environment is some client's. The login shell supplies the rest.
    environment: { HOME: homedir(), PATH: process.env['PATH'] },
    workingFolder: project ?? homedir(),
    project: project ?? undefined,
    namedFolders: [],
  };
}

/** Starts a server for the connections that use it or, if there are none, in a trial run. Resolves to why it failed. */
export async function tryServer(
  projects: Projects,
  server: ServerName,
  { restart = false } = {},
): Promise<string | undefined> {
  const { project, name } = server;
  const entry = projects.manifestOf(project).entry(name);
  const users = projects.usersOf(server);
  if (users.length > 0) {
    if (restart) await Promise.all(users.map((mounts) => mounts.restart(name)));
    const causes = await Promise.all(users.map((mounts) => outcomeIn(mounts, name)));
    return causes.includes(undefined) ? undefined : causes[0];
  }
  const trial = projects.mountUnlisted(trialCaller(project), noClient, [
    { project, manifest: { entries: [entry], error: null } },
  ]);
  try {
    await trial.reconcile();
    return await outcomeIn(trial, name);
  } finally {
    await trial.close();
    projects.deps.events.emit('projects');
  }
}

async function outcomeIn(mounts: Mounts, name: string): Promise<string | undefined> {
  const status = mounts.slot(name)?.status;
  if (!status || !('tried' in status)) return status?.problem ?? 'Its entry changed meanwhile.';
  status.wake();
  if (status.session ?? (await waitAtMost(status.tried, restartTimeoutMs))) return undefined;
  const why = status.problem ?? 'It did not start in time.';
  const said = status.log.text.replaceAll(/^\[deckhand] .*\n/gm, '').trim();
  return said ? `${why} It said: ${said.slice(-stderrTailChars)}` : why;
}
