import { Pause, Play, Power } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../api/call.ts';
import { useLive } from '../api/use-live.ts';
import { Action } from './action.tsx';
import { counted } from './format.ts';

const quitQuestion = {
  title: 'Quit Deckhand?',
  body: 'Agents lose their tools until you open it again. Jobs go on running.',
  verb: 'Quit',
};

/** What the tray offers too, for desktops that have none. */
export function HostControls(): ReactNode {
  const status = useLive('status', {}).data;
  if (!status) return null;
  const { paused, busy, connections } = status;
  const clients =
    connections.length === 0
      ? 'No client connected'
      : `${counted(connections.length, 'client')} ${busy ? 'working' : 'connected'}`;
  return (
    <div className="host-controls">
      <p
        role="status"
        className="host-state"
        data-state={paused ? 'paused' : connections.length > 0 && 'connected'}
      >
        {paused ? 'All agents are paused' : clients}
      </p>
      <Action
        look={paused ? 'primary' : undefined}
        run={() => call('setPaused', { paused: !paused })}
      >
        {paused ? <Play /> : <Pause />}
        {paused ? 'Resume' : 'Pause all'}
      </Action>
      <Action
        label="Quit Deckhand"
        ask={quitQuestion}
        run={() => call('stop', { reason: 'stopped' })}
      >
        <Power />
      </Action>
    </div>
  );
}
