import { FolderKey, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { levelMeanings } from '../../../main/contract/access.ts';
import { baseName } from '../../../main/contract/wording.ts';
import { call, type Output } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { Empty, Page, Problem, Row, Section } from '../../components/layout.tsx';
import { Code, Visible } from '../../components/visible.tsx';
import { AllowedHosts } from './allowed-hosts.tsx';
import { useEditGrant } from './grant-dialog.tsx';
import { RequestCards } from './request-card.tsx';
import { RootCard } from './root-card.tsx';
import { ScreenshotGrants } from './screenshots.tsx';

export function RootsView(): ReactNode {
  const status = useLive('status', {}).data;
  const { data: roots, error } = useLive('listRoots', {});
  const editGrant = useEditGrant();
  const unapproved = useLive('listUnapprovedProjects', {}).data ?? [];

  async function addFolder(): Promise<void> {
    const folder = await call('pickFolder', { title: 'Approve a folder' });
    if (folder) await editGrant({ folder, grantee: { kind: 'own' }, level: 'write' }, true);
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
      <RequestCards requests={status?.requests ?? []} />
      {unapproved.length > 0 && <UnapprovedProjects projects={unapproved} />}
      {roots?.length === 0 && status?.requests.length === 0 && unapproved.length === 0 && (
        <Empty Icon={FolderKey} title="No folder is approved yet">
          <p>
            Agents can touch nothing until you allow it. Add a folder now, or wait for an agent to
            ask.
          </p>
        </Empty>
      )}
      {roots && roots.length > 0 && (
        <Section title="Approved folders">
          {roots.map((root) => (
            <RootCard key={root.path} root={root} />
          ))}
        </Section>
      )}
      <AllowedHosts roots={roots ?? []} />
      <Refusals />
      <ScreenshotGrants />
    </Page>
  );
}

function UnapprovedProjects({
  projects,
}: {
  projects: Output<'listUnapprovedProjects'>;
}): ReactNode {
  const { data: noSandbox, isPending } = useLive('getSandboxProblem', { test: true });
  const level = noSandbox ? 'write' : 'sandboxed';
  return (
    <Section
      title="Connected, with no access yet"
      note={`${level}: ${levelMeanings[level].toLowerCase()}.`}
    >
      <div className="card">
        {projects.map(({ project: folder, clients }) => (
          <Row
            key={folder}
            title={<Visible text={`${baseName(folder)} (${clients.join(', ')})`} />}
            detail={<Code text={folder} />}
          >
            <Action
              label={`Allow ${level} in ${baseName(folder)}`}
              isWaiting={isPending}
              run={() => call('setGrant', { folder, grantee: { kind: 'own' }, level })}
            >
              Allow {level}
            </Action>
          </Row>
        ))}
      </div>
    </Section>
  );
}

function Refusals(): ReactNode {
  const refusals = useLive('listRefusals', {}).data ?? [];
  if (refusals.length === 0) return null;
  return (
    <Section title="Refused" note="Agents cannot ask for these again until you clear the refusal.">
      <div className="card">
        {refusals.map(({ folder, scope, level }) => (
          <Row
            key={`${folder} ${scope}`}
            title={folder ? <Code text={folder} /> : 'Any folder'}
            detail={
              <Visible
                text={`${level} access and above${folder === scope ? '' : `, for ${scope}`}`}
              />
            }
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
