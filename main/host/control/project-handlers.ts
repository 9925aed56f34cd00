import type { Handlers } from '../../contract/control/method.ts';
import type { projectMethods } from '../../contract/control/projects.ts';
import { findProject } from '../../core/access/project.ts';
import { PathLocks } from '../../core/disk/path-locks.ts';
import { describeProject, listProjects } from '../../core/mounts/describe-projects.ts';
import { switchEntry } from '../../core/mounts/switch-entry.ts';
import { Failure } from '../../platform/errors.ts';
import { isFolder, realPathOf } from '../../platform/paths.ts';
import type { Services } from '../wiring/services.ts';

export function projectHandlers({
  projects,
  preferences,
}: Services): Handlers<typeof projectMethods> {
  const { trust } = projects.deps;
  const locks = new PathLocks();

  return {
    listProjects: () => listProjects(projects),
    describeProject({ folder }) {
      if (!isFolder(folder))
        throw new Failure('not_found', `${folder} is missing or is not a folder.`);
      const project = findProject(realPathOf(folder), preferences.values.projectRootMarkers);
      if (!project)
        throw new Failure('invalid_arguments', `${folder} is too broad to be a project.`);
      return { ...describeProject(projects, project), project };
    },
    trustEntry: (shown) => projects.answer(realPathOf(shown.project), shown, 'trusted'),
    refuseEntry: (shown) => projects.answer(realPathOf(shown.project), shown, 'refused'),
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
