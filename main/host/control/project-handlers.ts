import type { Handlers } from '../../contract/control/method.ts';
import type { projectMethods } from '../../contract/control/projects.ts';
import { findProject } from '../../core/access/project.ts';
import { PathLocks } from '../../core/disk/path-locks.ts';
import {
  describeProject,
  listProjects,
  listTrustRequests,
} from '../../core/mounts/describe-projects.ts';
import { switchEntry } from '../../core/mounts/switch-entry.ts';
import type { Verdict } from '../../core/mounts/trust-store.ts';
import { Failure } from '../../platform/errors.ts';
import { isFolder, realPathOf } from '../../platform/paths.ts';
import type { Services } from '../wiring/services.ts';

interface ShownEntry {
  project: string;
  name: string;
  hash: string;
}

export function projectHandlers({
  projects,
  preferences,
}: Services): Handlers<typeof projectMethods> {
  const { trust } = projects.deps;
  const locks = new PathLocks();

  function answer({ project: given, name, hash }: ShownEntry, verdict: Verdict): Promise<void> {
    const project = realPathOf(given);
    const entry = projects.manifestOf(project).entry(name);
    if (entry.hash !== hash) {
      throw new Failure(
        'changed_meanwhile',
        `"${name}" changed since it was shown. Look at it again.`,
      );
    }
    if (entry.problem && verdict === 'trusted')
      throw new Failure('invalid_manifest', entry.problem);
    trust.record(project, entry, verdict);
    return projects.reconcile({ mayAsk: verdict === 'trusted' });
  }

  return {
    listProjects: () => listProjects(projects),
    listTrustRequests: () => listTrustRequests(projects),
    describeProject({ folder }) {
      if (!isFolder(folder))
        throw new Failure('not_found', `${folder} is missing or is not a folder.`);
      const project = findProject(realPathOf(folder), preferences.values.projectRootMarkers);
      if (!project)
        throw new Failure('invalid_arguments', `${folder} is too broad to be a project.`);
      return { ...describeProject(projects, project), project };
    },
    trustEntry: (shown) => answer(shown, 'trusted'),
    refuseEntry: (shown) => answer(shown, 'refused'),
    untrustEntry({ project, name }) {
      trust.forget(realPathOf(project), name);
      return projects.reconcile();
    },
    switchEntry: ({ project, ...request }) =>
      switchEntry(projects, locks, { project: project && realPathOf(project), ...request }),
    restartServer({ connection, name }) {
      const mounts = [...projects.connected].find(({ caller }) => caller.id === connection);
      if (!mounts) throw new Failure('not_found', 'That connection has ended.');
      return mounts.restart(name);
    },
  };
}
