import type { ReactNode } from 'react';
import { trustEffect } from '../../../main/contract/control/entry-lines.ts';
import type { EntrySummary, TrustState } from '../../../main/contract/control/projects.ts';
import { call } from '../../api/call.ts';
import { Action, Toggle } from '../../components/action.tsx';
import { Diff } from '../../components/diff.tsx';
import { Badge, Problem, Row, type Tone } from '../../components/layout.tsx';
import { Code, CodeBlock, Visible } from '../../components/visible.tsx';

const trustLabels: Record<TrustState, [string, Tone]> = {
  trusted: ['Trusted', 'good'],
  new: ['Not trusted yet', 'warn'],
  changed: ['Changed since you trusted it', 'warn'],
  refused: ['Refused', 'plain'],
};

export function EntryRow({
  project,
  entry,
}: {
  project: string | null;
  entry: EntrySummary;
}): ReactNode {
  const { name, enabled, trust, target, problem } = entry;
  const [label, tone]: [string, Tone] = problem ? ['Broken', 'bad'] : trustLabels[trust];
  const isAsking = !problem && enabled && (trust === 'new' || trust === 'changed');
  const word = enabled ? 'off' : 'on';
  const question = {
    title: `Switch ${name} ${word}?`,
    body: `This edits the manifest, and ${enabled ? 'ends the server for every client at once' : 'starts the server if it is trusted'}. A backup is kept.`,
    verb: `Switch ${word}`,
    isHarmless: !enabled,
  };

  return (
    <div>
      <Row
        title={
          <>
            <Visible text={name} />
            <Badge tone={tone}>{label}</Badge>
          </>
        }
        detail={target && <Code text={target} />}
      >
        {project && !problem && (trust === 'trusted' || trust === 'refused') && (
          <Action
            look="quiet"
            label={`Ask again about ${name}`}
            run={() => call('untrustEntry', { project, name })}
          >
            Ask again
          </Action>
        )}
        <Toggle
          label={`${name} is on`}
          isOn={enabled}
          ask={question}
          run={() => call('switchEntry', { project, name, enabled: !enabled })}
        />
      </Row>
      {problem && (
        <div className="row-more">
          <Problem text={problem} />
        </div>
      )}
      {project && isAsking && <TrustQuestion key={entry.hash} project={project} entry={entry} />}
    </div>
  );
}

function TrustQuestion({ project, entry }: { project: string; entry: EntrySummary }): ReactNode {
  const { name, hash, diff, definition, variables } = entry;
  return (
    <div className="row-more stack">
      {diff && <Diff label={`What changed in ${name}`} text={diff} />}
      <details open={!diff}>
        <summary>The whole entry</summary>
        <CodeBlock label={`The entry ${name}`} text={definition} />
      </details>
      <p>
        {trustEffect(entry)}
        {variables.length > 0 && (
          <>
            {' '}
            It reads these variables of yours: <Code text={variables.join(', ')} />
          </>
        )}
      </p>
      <div className="actions">
        <Action label={`Refuse ${name}`} run={() => call('refuseEntry', { project, name, hash })}>
          Refuse
        </Action>
        <Action
          look="primary"
          label={`Trust ${name}`}
          run={() => call('trustEntry', { project, name, hash })}
        >
          Trust
        </Action>
      </div>
    </div>
  );
}
