import type { ReactNode } from 'react';
import type { EntryDetail } from '../../../main/contract/control/history.ts';
import { counted } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { Action } from '../../components/action.tsx';
import { Badge } from '../../components/layout.tsx';
import { Code, Visible } from '../../components/visible.tsx';

/** A batch's result rows. */
export function Steps({ entry }: { entry: EntryDetail }): ReactNode {
  const { ref, rows, rowsTotal, counts, isReleased } = entry;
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
    <details open={counts.changes === 0 || undefined}>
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
