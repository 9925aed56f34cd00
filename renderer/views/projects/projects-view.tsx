import { Plug, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ProjectSummary } from '../../../main/contract/control/projects.ts';
import { baseName } from '../../../main/contract/wording.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { Empty, Page, Problem, Section } from '../../components/layout.tsx';
import { Code } from '../../components/visible.tsx';
import { AddServer } from './add-server.tsx';
import { Secrets } from './secrets.tsx';
import { ServerRow } from './server-row.tsx';

export function ProjectsView(): ReactNode {
  const { data, error } = useLive('listProjects', {});
  const [isAdding, setIsAdding] = useState(false);
  const projects = data?.filter((each) => each.entries.length > 0 || each.error);
  const add = (
    <Action run={async () => setIsAdding(true)}>
      <Plus />
      Add a server
    </Action>
  );
  return (
    <Page title="Projects" tools={add}>
      <Problem text={error?.message} />
      {isAdding && <AddServer onClose={() => setIsAdding(false)} />}
      {projects?.length === 0 && !isAdding && (
        <Empty Icon={Plug} title="No project has servers yet">
          <p>
            Add an MCP server once, and every client gets it. You can also import those that your
            clients have. They are kept in the project's <code>.agents/mcp.json</code>.
          </p>
        </Empty>
      )}
      {projects?.map((project) => (
        <Project key={project.manifest} summary={project} />
      ))}
      <Secrets />
    </Page>
  );
}

function Project({ summary }: { summary: ProjectSummary }): ReactNode {
  const { project, manifest, error, entries } = summary;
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
            <ServerRow key={entry.name} project={project} entry={entry} />
          ))}
        </div>
      )}
    </Section>
  );
}
