import type { ReactNode } from 'react';
import { entryLines, trustEffect } from '../../../main/contract/control/entry-lines.ts';
import type { EntrySummary } from '../../../main/contract/control/projects.ts';
import { call } from '../../api/call.ts';
import { Action } from '../../components/action.tsx';
import { Diff } from '../../components/diff.tsx';
import { Visible } from '../../components/visible.tsx';

/** Nothing of it scrolls or folds, so that all is in view before the button is. */
export function EntryLines({ entry }: { entry: EntrySummary }): ReactNode {
  return (
    <div className="request-lines">
      {entryLines({ ...entry, diff: null }).map((line, index) => (
        <p key={index}>
          <Visible text={line} />
        </p>
      ))}
    </div>
  );
}

export function TrustReview({
  project,
  entry,
}: {
  project: string;
  entry: EntrySummary;
}): ReactNode {
  const { name, hash, diff, trust } = entry;
  return (
    <>
      {diff && <Diff label={`What changed in ${name}`} text={diff} />}
      <EntryLines entry={entry} />
      <p>{trustEffect(entry)}</p>
      <div className="actions">
        {trust !== 'refused' && (
          <Action label={`Refuse ${name}`} run={() => call('refuseEntry', { project, name, hash })}>
            Refuse
          </Action>
        )}
        <Action
          look="primary"
          label={`Trust ${name}`}
          run={() => call('trustEntry', { project, name, hash })}
        >
          Trust
        </Action>
      </div>
    </>
  );
}
