import type { ReactNode } from 'react';
import { serverLines, trustEffect } from '../../../main/contract/control/server-lines.ts';
import type { ManifestEntrySummary } from '../../../main/contract/control/projects.ts';
import { call } from '../../api/call.ts';
import { Action } from '../../components/action.tsx';
import { Diff } from '../../components/diff.tsx';
import { Visible } from '../../components/visible.tsx';

/** Nothing of it scrolls or folds, so that all is in view before the button is. */
export function EntryLines({ entry }: { entry: ManifestEntrySummary }): ReactNode {
  return (
    <div className="request-lines">
      {serverLines({ ...entry, diff: null }).map((line, index) => (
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
  entry: ManifestEntrySummary;
}): ReactNode {
  const { name, hash, diff, trust } = entry;
  return (
    <>
      {diff && <Diff label={`What changed in ${name}`} text={diff} />}
      <EntryLines entry={entry} />
      <p>{trustEffect(entry)}</p>
      <div className="actions">
        {trust !== 'refused' && (
          <Action
            label={`Refuse ${name}`}
            run={() => call('refuseServer', { project, name, hash })}
          >
            Refuse
          </Action>
        )}
        <Action
          look="primary"
          label={`Trust ${name}`}
          run={() => call('trustServer', { project, name, hash })}
        >
          Trust
        </Action>
      </div>
    </>
  );
}
