import { FolderKey, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { Empty, Page, Problem, Row, Section } from '../../components/layout.tsx';
import { Code, Visible } from '../../components/visible.tsx';
import { useAskLevel } from './ask-level.tsx';
import { RequestCard } from './request-card.tsx';
import { RootRow } from './root-row.tsx';
import { ScreenshotGrants, ScreenshotRequests } from './screenshots.tsx';

export function RootsView(): ReactNode {
  const status = useLive('status', {}).data;
  const { data: roots, error } = useLive('listRoots', {});
  const askLevel = useAskLevel();

  async function addFolder(): Promise<void> {
    const path = await call('pickFolder', { title: 'Approve a folder' });
    const level = path && (await askLevel(path, 'write'));
    if (path && level) await call('addRoot', { path, level });
  }

  return (
    <Page
      title="Roots"
      tools={
        <Action run={addFolder}>
          <Plus />
          Add a folder
        </Action>
      }
    >
      <Problem text={error?.message} />
      {status?.problems.map((problem) => (
        <Problem key={problem} text={problem} />
      ))}
      {status?.requests.map((request) => (
        <RequestCard key={request.id} request={request} />
      ))}
      <ScreenshotRequests />
      {roots?.length === 0 && status?.requests.length === 0 && (
        <Empty Icon={FolderKey} title="No folder is approved yet">
          <p>
            Agents can touch nothing until you allow it. Add a folder now, or wait for an agent to
            ask.
          </p>
        </Empty>
      )}
      {roots && roots.length > 0 && (
        <Section title="Approved folders">
          <div className="card">
            {roots.map((root) => (
              <RootRow key={root.path} root={root} />
            ))}
          </div>
        </Section>
      )}
      <Refusals />
      <ScreenshotGrants />
    </Page>
  );
}

function Refusals(): ReactNode {
  const refusals = useLive('listRefusals', {}).data ?? [];
  if (refusals.length === 0) return null;
  return (
    <Section title="Refused" note="Agents cannot ask for these again until you clear the refusal.">
      <div className="card">
        {refusals.map(({ folder, scope }) => (
          <Row
            key={`${folder} ${scope}`}
            title={folder ? <Code text={folder} /> : 'Any folder'}
            detail={folder !== scope && <Visible text={`For ${scope}`} />}
          >
            <Action
              label={`Clear the refusal of ${folder ?? scope}`}
              run={() => call('clearRefusal', { folder, scope })}
            >
              Clear
            </Action>
          </Row>
        ))}
      </div>
    </Section>
  );
}
