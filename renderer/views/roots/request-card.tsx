import { useEffect, useState, type ReactNode } from 'react';
import { covers } from '../../../main/contract/access.ts';
import {
  allowLabel,
  requestLines,
  requestTitle,
  type ApprovalRequest,
} from '../../../main/contract/control/requests.ts';
import { visibleText } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { Action } from '../../components/action.tsx';
import { Diff } from '../../components/diff.tsx';
import { useConfirmWarnings } from '../../components/effects.tsx';
import { Code, Visible } from '../../components/visible.tsx';
import { LevelChoice } from './level-choice.tsx';

/** Longer than a double click, and than it takes to notice that the page has changed. */
const settleMs = 600;

export function RequestCards({ requests }: { requests: ApprovalRequest[] }): ReactNode {
  return requests.map((request, index) => (
    <RequestCard
      key={request.id}
      request={request}
      position={requests
        .slice(0, index)
        .map(({ id }) => id)
        .join()}
    />
  ));
}

/** False for a moment after the card appears or moves, when a click was meant for something else. */
function useHasSettled(position: string): boolean {
  const [settledAt, setSettledAt] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setSettledAt(position), settleMs);
    return () => clearTimeout(timer);
  }, [position]);
  return settledAt === position;
}

function RequestCard(props: { request: ApprovalRequest; position: string }): ReactNode {
  const { request } = props;
  const { id, client } = request;
  const forFolder = request.kind === 'folder' ? request : undefined;
  const [level, setLevel] = useState(forFolder?.level);
  const isWaiting = !useHasSettled(props.position);
  const confirmWarnings = useConfirmWarnings();
  const needsFolder = forFolder?.folder === null;

  async function allow(): Promise<void> {
    const title = `Pick a folder for ${client}`;
    const folder = needsFolder ? await call('pickFolder', { title }) : undefined;
    if (needsFolder && !folder) return;
    if (await confirmWarnings(await call('previewRequest', { id, level, folder })))
      await call('allowRequest', { id, level, folder });
  }

  const label = level ? `Allow ${level}` : allowLabel(request);
  return (
    <div className="card request" role="group" aria-label={visibleText(requestTitle(request))}>
      <h2>
        <Visible text={requestTitle(request)} />
      </h2>
      <div className="request-lines">
        {requestLines(request).map((line, index) => (
          <p key={index}>
            <Visible text={line} />
          </p>
        ))}
      </div>
      {request.kind === 'held' &&
        request.files.map(({ path, diff }) => (
          <div key={path}>
            <Code text={path} />
            <Diff label={`Changes to ${path}`} text={diff} />
          </div>
        ))}
      {forFolder && level && (
        <LevelChoice level={level} onChange={setLevel} above={forFolder.heldLevel} />
      )}
      {forFolder && level && !covers(level, forFolder.level) && (
        <p className="muted">Its request for {forFolder.level} will still wait for your answer.</p>
      )}
      <div className="actions">
        <Action isWaiting={isWaiting} run={() => call('refuseRequest', { id })}>
          Refuse
        </Action>
        {request.kind === 'host' && (
          <Action isWaiting={isWaiting} run={() => call('allowRequest', { id, forAll: true })}>
            Allow for all projects
          </Action>
        )}
        <Action look="primary" isWaiting={isWaiting} run={allow}>
          {needsFolder ? `${label} in…` : <Visible text={label} />}
        </Action>
      </div>
    </div>
  );
}
