import type { ProjectSummary, TrustRequest } from '../../contract/control/projects.ts';
import type { Projects } from './projects.ts';
import { summarizeEntry } from './summarize-entry.ts';

export function describeProject(projects: Projects, project: string | null): ProjectSummary {
  const { path: manifest, exists, error, entries } = projects.manifestOf(project);
  const { trust } = projects.deps;
  return {
    project,
    manifest,
    exists,
    error,
    entries: entries.map((entry) => summarizeEntry(entry, trust.trustStatus(project, entry))),
    connections: [...projects.connected]
      .filter(({ caller }) => (caller.project ?? null) === project)
      .map((mounts) => {
        const { id, client } = mounts.caller;
        return { id, client, servers: mounts.summarize() };
      }),
  };
}

export function listProjects(projects: Projects): ProjectSummary[] {
  const { roots, trust } = projects.deps;
  const known = [
    ...connectedTo(projects),
    ...roots.all.map(({ path }) => path),
    ...trust.projects(),
  ];
  const withServers = [...new Set(known)]
    .toSorted()
    .map((project) => describeProject(projects, project))
    .filter(
      ({ exists, connections }) => exists || connections.some(({ servers }) => servers.length > 0),
    );
  return [...withServers, describeProject(projects, null)];
}

export function listTrustRequests(projects: Projects): TrustRequest[] {
  return connectedTo(projects).flatMap((project) =>
    describeProject(projects, project)
      .entries.filter(({ enabled, problem }) => enabled && problem === null)
      .filter(({ trust }) => trust === 'new' || trust === 'changed')
      .map((entry) => ({ id: JSON.stringify([project, entry.name, entry.hash]), project, entry })),
  );
}

function connectedTo({ connected }: Projects): string[] {
  return [...new Set([...connected].flatMap(({ caller }) => caller.project ?? []))];
}
