import {
  troubledStates,
  type ServerStatus,
  type ServerSummary,
} from '../../contract/control/projects.ts';
import type { ManifestEntry } from './manifest/parse-manifest.ts';
import { findUnmountedReason, planLaunch, type Unmounted } from './plan-server.ts';
import type { Projects } from './projects.ts';
import { trialCaller } from './try-server.ts';

const worstFirst = [...troubledStates, 'starting', 'running', 'idle'];

/** One state for a server, however many clients have it: the worst, or else how it last fared. */
export function statusOf(
  projects: Projects,
  project: string | null,
  entry: ManifestEntry,
): ServerStatus {
  const { memory, signIns } = projects.deps;
  const server = { project, name: entry.name };
  const off = memory.switchedOff(server);
  const live = projects
    .usersOf(server)
    .flatMap((mounts) => mounts.summarize().filter(({ name }) => name === entry.name));
  const [worst] = live.toSorted(
    (left, right) => worstFirst.indexOf(left.state) - worstFirst.indexOf(right.state),
  );
  const last = memory.lastSeen(server, entry.hash);
  const earlier =
    last && troubledStates.includes(last.state)
      ? { ...last, state: last.state === 'restarting' ? 'failed' : last.state }
      : undefined;
  const shown: Partial<ServerSummary> =
    findUnmountedReason({ entry, project }, projects.deps) ??
    worst ??
    obstacleOf(projects, project, entry) ??
    earlier ??
    {};
  const names = new Set([...((worst ?? last)?.ownTools ?? []), ...off.filter(Boolean)]);
  return {
    state: shown.state ?? 'idle',
    since: shown.since ?? null,
    problem: shown.problem ?? null,
    stderr: shown.stderr ?? '',
    missingGrant: shown.missingGrant ?? null,
    missingSecrets: shown.missingSecrets ?? [],
    tools: Array.from(names, (name) => ({ name, isOn: !off.includes(name) })),
    isOffForMe: off.includes(''),
    isSignedIn: signIns.isSignedIn(server),
  };
}

/** What would hold it, if a client connected now. */
function obstacleOf(
  { deps }: Projects,
  project: string | null,
  entry: ManifestEntry,
): Unmounted | undefined {
  const plan = planLaunch(
    { entry, project },
    { ...deps, caller: trialCaller(project), environment: undefined },
  );
  return plan && 'state' in plan ? plan : undefined;
}
