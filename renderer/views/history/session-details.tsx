import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { baseName } from '../../../main/contract/wording.ts';
import { useLive } from '../../api/use-live.ts';
import { formatTime } from '../../components/format.ts';
import { Facts, Problem } from '../../components/layout.tsx';
import { Visible } from '../../components/visible.tsx';
import { FileChanges, type DetailsProps } from './file-changes.tsx';
import { UndoButton } from './undo-button.tsx';

export function SessionDetails({ entryRef: ref, ...fileProps }: DetailsProps): ReactNode {
  const { data: session, error } = useLive('getSession', { ref });
  if (!session) return <Problem text={error?.message} />;
  const { client, project, startedAt, lastAt, entries } = session;
  const selection = { ref, scope: 'session' } as const;
  return (
    <>
      <div className="detail-head">
        <h2>
          <Visible text={`${client} in ${baseName(project)}`} />
        </h2>
        <UndoButton
          selection={selection}
          title={`Undo all that ${client} did in this session?`}
          verb="Undo"
        >
          <Undo2 />
          Undo this session
        </UndoButton>
      </div>
      <Facts
        facts={{
          When: `${formatTime(startedAt)} to ${formatTime(lastAt)}`,
          Folder: project,
          Entries: entries.toLocaleString(),
        }}
      />
      <FileChanges selection={selection} {...fileProps} />
    </>
  );
}
