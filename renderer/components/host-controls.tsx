import { Pause, Play, Power } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted, describePause, describeKill } from '../../main/contract/wording.ts';
import { call } from '../api/call.ts';
import { useLive } from '../api/use-live.ts';
import { Action } from './action.tsx';

/** What the tray offers too, for desktops that have none. */
export function HostControls(): ReactNode {
  const status = useLive('status', {}).data;
  if (!status) return null;
  const { paused, busy, connections, runningJobs } = status;
  const jobs = counted(runningJobs, 'job');
  const quitQuestion = {
    title: 'Quit Deckhand?',
    body: `Agents lose their tools until you open it again, and project servers stop.${runningJobs > 0 ? ` ${jobs} will run on; kill them in Jobs first if you want them gone.` : ''}`,
    verb: 'Quit',
  };
  const killQuestion = {
    title: `Kill ${jobs}?`,
    body: describeKill(runningJobs),
    verb: 'Kill',
  };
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
        {paused ? describePause(runningJobs) : clients}
      </p>
      {paused && runningJobs > 0 && (
        <div className="host-wide">
          <Action ask={killQuestion} run={() => call('killAllJobs', {})}>
            Kill {jobs}
          </Action>
        </div>
      )}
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
