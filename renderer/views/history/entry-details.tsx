import { History, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { entryTitle } from '../../../main/contract/control/entry-title.ts';
import type { EntryDetail } from '../../../main/contract/control/history.ts';
import { baseName, counted } from '../../../main/contract/wording.ts';
import { useLive } from '../../api/use-live.ts';
import { formatDuration, formatTime } from '../../components/format.ts';
import { Facts, Problem } from '../../components/layout.tsx';
import { Tabs } from '../../components/tabs.tsx';
import { CodeBlock, Visible } from '../../components/visible.tsx';
import { FileChanges, type DetailsProps } from './file-changes.tsx';
import { StatusBadge } from './status-badge.tsx';
import { Steps } from './steps.tsx';
import { UndoButton } from './undo-button.tsx';

const tabs = ['This entry', 'Since then'] as const;
const outputPollMs = 1000;

export function EntryDetails({ entryRef: ref, ...fileProps }: DetailsProps): ReactNode {
  const [tab, setTab] = useState<(typeof tabs)[number]>('This entry');
  const { data: entry, error } = useLive(
    'getEntry',
    { ref },
    { refetchInterval: ({ state }) => state.data?.status === 'running' && outputPollMs },
  );
  if (!entry) return <Problem text={error?.message} />;
  const { kind, status, project, command, output, counts, canUndo, whyNoUndo } = entry;
  return (
    <>
      <div className="detail-head">
        <h2>
          <Visible text={entryTitle(entry)} />
        </h2>
        <StatusBadge entry={entry} />
      </div>
      <Facts facts={factsOf(entry)} />
      <Problem text={entry.error} tone={status === 'interrupted' ? 'bad' : 'warn'} />
      {entry.rows.map(
        ({ state, path, advice }) =>
          state === 'unknown' && <Problem key={path} text={`Unknown: ${path}. ${advice}`} />,
      )}
      {entry.notes.map((note) => (
        <Problem key={note} text={note} tone="warn" />
      ))}
      {kind === 'command' && command && /.{40}|\n/.test(command) && (
        <CodeBlock label="What was run" text={command} />
      )}
      {output && (
        <CodeBlock label={kind === 'call' ? 'Arguments' : 'The end of its output'} text={output} />
      )}
      <div className="detail-tools">
        <Tabs names={tabs} current={tab} onChange={setTab} />
        {canUndo && (
          <UndoButton selection={{ ref, scope: 'entry' }} title="Undo this?" verb="Undo">
            <Undo2 />
            Undo
          </UndoButton>
        )}
        <UndoButton
          selection={{ ref, scope: 'since' }}
          title={`Put ${baseName(project)} back as it was just before this?`}
          verb="Rewind"
        >
          <History />
          Rewind to here
        </UndoButton>
      </div>
      {tab === 'This entry' && counts.changes > 0 && whyNoUndo && (
        <p className="muted">{whyNoUndo}</p>
      )}
      <FileChanges
        key={tab}
        selection={{ ref, scope: tab === 'This entry' ? 'entry' : 'since' }}
        {...fileProps}
      />
      {kind === 'batch' && tab === 'This entry' && <Steps entry={entry} />}
    </>
  );
}

function factsOf(entry: EntryDetail): Record<string, string | null> {
  const { ref, kind, client, tool, root, key, replays, createdAt, elapsedMs, jobId } = entry;
  return {
    By: kind === 'outside' ? client : `${client}, with ${tool}`,
    When: formatTime(createdAt) + (elapsedMs === null ? '' : `, in ${formatDuration(elapsedMs)}`),
    Folder: root,
    Job: jobId,
    Key: key && `${key}${replays > 0 ? `, resent ${counted(replays, 'time')} to no effect` : ''}`,
    Reference: ref,
  };
}
