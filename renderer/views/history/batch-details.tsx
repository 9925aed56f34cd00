import type { ReactNode } from 'react';
import type { BatchDetail, HistoryEntry } from '../../../main/contract/control/history.ts';
import { baseName, counted } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { formatDuration, formatTime } from '../../components/format.ts';
import { Badge, Facts, Problem } from '../../components/layout.tsx';
import { Code, Visible } from '../../components/visible.tsx';
import { FileChanges } from './file-changes.tsx';
import { StatusBadge } from './status-badge.tsx';
import { UndoButton } from './undo-button.tsx';

export function batchTitle({ tool, paths, counts, isChanging }: HistoryEntry): string {
  const [first] = paths;
  if (!first) return tool === 'undo' ? 'Undo' : counted(counts.steps, 'step');
  const others = (counts.changes || counts.steps) - 1;
  const verb = tool === 'undo' ? 'Undo ' : isChanging ? '' : 'Read ';
  return `${verb}${baseName(first)}${others > 0 ? ` and ${others} more` : ''}`;
}

export function BatchDetails({ batchRef }: { batchRef: string }): ReactNode {
  const { data: batch, error } = useLive('getBatch', { ref: batchRef });
  if (!batch) return <Problem text={error?.message} />;
  const {
    ref,
    client,
    tool,
    root,
    key,
    replays,
    createdAt,
    elapsedMs,
    status,
    canUndo,
    whyNoUndo,
  } = batch;
  const facts = {
    By: `${client}, with ${tool}`,
    When: `${formatTime(createdAt)}, in ${formatDuration(elapsedMs)}`,
    Root: root,
    Key: key && `${key}${replays > 0 ? `, resent ${counted(replays, 'time')} to no effect` : ''}`,
    Reference: ref,
  };
  return (
    <>
      <div className="detail-head">
        <h2>
          <Visible text={batchTitle(batch)} />
        </h2>
        <StatusBadge status={status} />
        {canUndo && <UndoButton batch={batch} />}
      </div>
      <Facts facts={facts} />
      <Problem text={batch.error} tone={status === 'interrupted' ? 'bad' : 'warn'} />
      {batch.rows.map(
        ({ state, path, advice }) =>
          state === 'unknown' && <Problem key={path} text={`Unknown: ${path}. ${advice}`} />,
      )}
      {status === 'completed' && batch.isChanging && whyNoUndo && (
        <p className="muted">{whyNoUndo}</p>
      )}
      <FileChanges batch={batch} />
      <Steps batch={batch} />
    </>
  );
}

function Steps({
  batch: { ref, rows, rowsTotal, counts, changes, isReleased },
}: {
  batch: BatchDetail;
}): ReactNode {
  if (isReleased)
    return (
      <p className="muted">The results of its {counted(counts.steps, 'step')} were released.</p>
    );
  const question = {
    title: 'Release these results?',
    body: `Agents can no longer page the results of ${ref}. It can still be undone.`,
    verb: 'Release',
  };
  return (
    <details open={changes.length === 0 || undefined}>
      <summary>
        {counted(counts.steps, 'step')}
        {rows.length < rowsTotal && ` (${rows.length} of ${counted(rowsTotal, 'row')})`}
      </summary>
      <div className="stack">
        <ul className="steps">
          {rows.map(({ stepId, operation, state, path, error, summary }, index) => (
            <li key={index}>
              <span className="muted">{stepId}</span> <strong>{operation}</strong>{' '}
              {path && <Code text={path} />}{' '}
              {state !== 'completed' && (
                <Badge tone={error ? 'bad' : 'plain'}>{state.replace('_', ' ')}</Badge>
              )}
              <p className={error ? undefined : 'muted clipped'}>
                <Visible text={error ?? summary} />
              </p>
            </li>
          ))}
        </ul>
        <div className="actions">
          <Action ask={question} run={() => call('releaseBatch', { ref })}>
            Release results
          </Action>
        </div>
      </div>
    </details>
  );
}
