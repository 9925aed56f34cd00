import { Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ProjectSummary } from '../../../main/contract/control/projects.ts';
import { baseName } from '../../../main/contract/wording.ts';
import { useLive } from '../../api/use-live.ts';
import { Empty, Page, Problem, Section } from '../../components/layout.tsx';
import { Code, CodeBlock, Visible } from '../../components/visible.tsx';
import { EntryRow } from './entry-row.tsx';
import { ServerRow } from './server-row.tsx';

const example = JSON.stringify(
  { mcpServers: { docs: { command: 'node', args: ['tools/docs-server.js'] } } },
  null,
  2,
);

export function ProjectsView(): ReactNode {
  const { data, error } = useLive('listProjects', {});
  const projects = data?.filter(
    (each) =>
      each.entries.length > 0 ||
      each.error ||
      each.connections.some(({ servers }) => servers.length > 0),
  );
  return (
    <Page title="Projects">
      <Problem text={error?.message} />
      {projects?.length === 0 && (
        <Empty Icon={Plug} title="No project has servers yet">
          <p>
            List a project's own MCP servers in its <code>.agents/mcp.json</code>. Nothing in it
            runs until you trust it here.
          </p>
          <CodeBlock label="An example manifest" text={example} />
        </Empty>
      )}
      {projects?.map((project) => (
        <Project key={project.manifest} summary={project} />
      ))}
    </Page>
  );
}

function Project({ summary }: { summary: ProjectSummary }): ReactNode {
  const { project, manifest, error, entries, connections } = summary;
  return (
    <Section
      title={project ? baseName(project) : 'Your servers, for every project'}
      note={<Code text={manifest} />}
    >
      <Problem
        text={
          error &&
          `${error.message}${entries.length > 0 ? ' The last good version stays in use.' : ''}`
        }
      />
      {entries.length > 0 && (
        <div className="card">
          {entries.map((entry) => (
            <EntryRow key={entry.name} project={project} entry={entry} />
          ))}
        </div>
      )}
      {connections
        .filter(({ servers }) => servers.length > 0)
        .map(({ id, client, servers }) => (
          <div key={id} className="card">
            <h3 className="card-title">
              Mounted for <Visible text={client} />
            </h3>
            {servers.map((server) => (
              <ServerRow key={server.name} connection={id} server={server} />
            ))}
          </div>
        ))}
    </Section>
  );
}
