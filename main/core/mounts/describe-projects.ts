import type { ProjectSummary } from '../../contract/control/projects.ts';
import type { Projects } from './projects.ts';
import { statusOf } from './server-status.ts';
import { summarizeEntry } from './summarize-entry.ts';

export function describeProject(projects: Projects, project: string | null): ProjectSummary {
  const { path: manifest, exists, error, entries } = projects.manifestOf(project);
  const { trust } = projects.deps;
  return {
    project,
    manifest,
    exists,
    error,
    entries: entries.map((entry) => ({
      ...summarizeEntry(entry, trust.trustStatus(project, entry)),
      status: statusOf(projects, project, entry),
    })),
    connections: [...projects.connected]
      .filter(({ caller }) => (caller.project ?? null) === project)
      .map((mounts) => {
        const { id, client } = mounts.caller;
        return { id, client, servers: mounts.summarize() };
      }),
  };
}

export function listProjects(projects: Projects): ProjectSummary[] {
  const { grants, trust } = projects.deps;
  const known = [...connectedTo(projects), ...grants.folders, ...trust.projects()];
  const withServers = [...new Set(known)]
    .toSorted()
    .map((project) => describeProject(projects, project))
    .filter(
      ({ exists, connections }) => exists || connections.some(({ servers }) => servers.length > 0),
    );
  return [...withServers, describeProject(projects, null)];
}

function connectedTo({ connected }: Projects): string[] {
  return [...new Set([...connected].flatMap(({ caller }) => caller.project ?? []))];
}
