import { SquareTerminal } from 'lucide-react';
import { lazy, Suspense, useState, type ReactNode } from 'react';
import type { JobSummary } from '../../../main/contract/control/jobs.ts';
import { baseName } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { ExitBadge } from '../../components/exit-badge.tsx';
import { formatDuration, formatTime } from '../../components/format.ts';
import { Empty, Facts, Page, Problem } from '../../components/layout.tsx';
import { PickList, type PickRow } from '../../components/pick-list.tsx';
import { Tabs } from '../../components/tabs.tsx';
import { Code, Visible } from '../../components/visible.tsx';
import { Locks } from './locks.tsx';

// The terminal is half of the page's code, and most visits never need it.
const JobTerminal = lazy(async () => ({
  default: (await import('./job-terminal.tsx')).JobTerminal,
}));
const tabs = ['Jobs', 'Locks'] as const;

export function JobsView(): ReactNode {
  const [tab, setTab] = useState<(typeof tabs)[number]>('Jobs');
  return (
    <Page
      title="Jobs"
      isSplit={tab === 'Jobs'}
      tools={<Tabs names={tabs} current={tab} onChange={setTab} />}
    >
      {tab === 'Jobs' ? <Jobs /> : <Locks />}
    </Page>
  );
}

function Jobs(): ReactNode {
  const { data: jobs, error } = useLive('listJobs', {});
  const [pickedId, setPickedId] = useState<string>();
  if (!jobs) return <Problem text={error?.message} />;
  const picked = jobs.find(({ id }) => id === pickedId) ?? jobs[0];
  if (!picked) {
    return (
      <Empty Icon={SquareTerminal} title="No jobs">
        <p>
          Ask an agent to start a dev server or a watcher. It shows up here with a live terminal,
          and outlives the agent.
        </p>
      </Empty>
    );
  }
  // A newer job must not take the terminal while the user is typing in it.
  if (picked.id !== pickedId) setPickedId(picked.id);
  return (
    <div className="split">
      <PickList
        label="Jobs"
        items={jobs}
        picked={picked}
        onPick={({ id }) => setPickedId(id)}
        describe={describe}
      />
      <JobDetail key={picked.id} job={picked} />
    </div>
  );
}

function describe({ name, command, client, cwd, startedAt, exitCode }: JobSummary): PickRow {
  return {
    title: name ?? command,
    detail: `${client} in ${baseName(cwd)}`,
    aside: formatTime(startedAt),
    badge: <ExitBadge exitCode={exitCode} />,
  };
}

function JobDetail({ job }: { job: JobSummary }): ReactNode {
  const { id, name, command, cwd, pid, running, exitCode, killedBy, startedAt, endedAt } = job;
  const question = {
    title: `Kill ${name ?? 'this job'}?`,
    body: (
      <p>
        <Code text={command} /> and all that it started will be ended.
      </p>
    ),
    verb: 'Kill',
  };
  const facts = {
    Command: name && command.slice(0, 500),
    Folder: cwd,
    Process: running && String(pid),
    'Ran for': endedAt !== null && formatDuration(endedAt - startedAt),
    'Ended by': killedBy,
  };
  return (
    <div className="detail">
      <div className="detail-head">
        <h2>
          <Visible text={name ?? command} />
        </h2>
        <ExitBadge exitCode={exitCode} />
        {running && (
          <Action ask={question} run={() => call('killJob', { id })}>
            Kill
          </Action>
        )}
      </div>
      <Facts facts={facts} />
      {job.ports.length > 0 && (
        <p>
          {job.ports.map((port) => (
            <button
              key={port}
              role="link"
              className="link"
              onClick={() => void call('openPort', { port })}
            >
              http://localhost:{port}
            </button>
          ))}
        </p>
      )}
      <Suspense>
        <JobTerminal job={job} />
      </Suspense>
    </div>
  );
}
