import { useState, type ReactNode } from 'react';
import type { AccessRequest } from '../../../main/contract/access.ts';
import { call } from '../../api/call.ts';
import { Action } from '../../components/action.tsx';
import { Code, Visible } from '../../components/visible.tsx';
import { LevelChoice } from './level-choice.tsx';

export function RequestCard({ request }: { request: AccessRequest }): ReactNode {
  const { id, client, folder, scope, level: wanted } = request;
  // Fixed when the card appears: an agent that asks for more must not move the person's choice.
  const [initial] = useState(wanted);
  const [level, setLevel] = useState(initial);

  async function allow(): Promise<void> {
    const picked = folder ?? (await call('pickFolder', { title: `Pick a folder for ${client}` }));
    if (picked) await call('approveRequest', { id, level, folder: picked });
  }

  return (
    <div className="card request" role="group" aria-label={`Request from ${client}`}>
      <h2>
        <Visible text={client} /> asks for {wanted} access
        {folder ? '' : ' to a folder of your choice'}
      </h2>
      {folder && <Code text={folder} />}
      {scope !== folder && scope !== client && (
        <p className="muted">
          It is working in <Code text={scope} />
        </p>
      )}
      <LevelChoice initial={initial} onChange={setLevel} />
      <div className="actions">
        <Action run={() => call('refuseRequest', { id })}>Refuse</Action>
        <Action look="primary" run={allow}>
          {folder ? `Allow ${level}` : 'Pick a folder…'}
        </Action>
      </div>
    </div>
  );
}
