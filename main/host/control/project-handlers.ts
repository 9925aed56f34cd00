import type { Handlers } from '../../contract/control/method.ts';
import type { projectMethods } from '../../contract/control/projects.ts';
import { findProject } from '../../core/access/project.ts';
import type { ServerName } from '../../core/mounts/credentials/server-name.ts';
import { describeProject, listProjects } from '../../core/mounts/describe-projects.ts';
import { findImportable } from '../../core/mounts/find-importable.ts';
import { parseSnippet } from '../../core/mounts/manifest/foreign-entry.ts';
import { ServerEditor } from '../../core/mounts/server-editor.ts';
import { tryServer } from '../../core/mounts/try-server.ts';
import { Failure } from '../../platform/errors.ts';
import { isFolder, realPathOf } from '../../platform/paths.ts';
import type { Services } from '../wiring/services.ts';

export function projectHandlers({
  projects,
  preferences,
  signInRequests,
}: Services): Handlers<typeof projectMethods> {
  const { trust, memory, secrets } = projects.deps;
  const editor = new ServerEditor(projects);
  const real = (project: string | null): string | null => project && realPathOf(project);
  const serverOf = ({ project, name }: ServerName): ServerName => ({
    project: real(project),
    name,
  });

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
    trustServer: (shown) => projects.answer(realPathOf(shown.project), shown, 'trusted'),
    refuseServer: (shown) => projects.answer(realPathOf(shown.project), shown, 'refused'),
    untrustServer({ project, name }) {
      trust.forget(realPathOf(project), name);
      return projects.reconcile();
    },
    switchServer: (input) => editor.switch(serverOf(input), input.enabled),
    switchForMe({ tool = '', enabled, ...input }) {
      projects.manifestOf(real(input.project)).entry(input.name);
      memory.setOff(serverOf(input), tool, !enabled);
      return projects.reconcile();
    },
    testServer: async (input) => ({
      problem: (await tryServer(projects, serverOf(input), { restart: true })) ?? null,
    }),
    async addServers({ project, snippet, name }) {
      const given = parseSnippet(snippet, name);
      return {
        names: given.map(([each]) => each),
        secrets: await editor.add(real(project), given),
      };
    },
    removeServer: (input) => editor.remove(serverOf(input)),
    async listImportable({ project }) {
      const { servers, problems } = await findImportable(projects, real(project));
      return { servers: servers.map(({ shown }) => shown), problems };
    },
    async importServer({ from, project, name, hash }) {
      const { servers } = await findImportable(projects, real(from));
      const found = servers.find(
        ({ shown }) =>
          shown.project === real(project) && shown.entry.name === name && shown.entry.hash === hash,
      );
      if (!found)
        throw new Failure('changed_meanwhile', `"${name}" changed since it was shown. Look again.`);
      await editor.add(real(project), [[name, found.definition]]);
    },
    beginSignIn: (input) =>
      signInRequests.begin(serverOf(input), input.environment, input.opensBrowser),
    finishSignIn: (input) => signInRequests.finish(serverOf(input), input.address),
    signOut: (input) => signInRequests.signOut(serverOf(input)),
    listSecrets: () => secrets.list(),
    async setSecret({ project, name, value }) {
      await secrets.set(real(project), name, value);
      await projects.reconcile();
    },
    async removeSecret({ project, name }) {
      await secrets.remove(real(project), name);
      await projects.reconcile();
    },
  };
}
